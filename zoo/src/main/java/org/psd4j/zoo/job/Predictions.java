package org.psd4j.zoo.job;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.Samples;

/** A classifier's answers as CSV. */
public final class Predictions {
    private Predictions() {}

    /**
     * Writes each sample's ids, its class, and a last column headed "probability" or, for a margin, "score".
     *
     * @throws IllegalStateException if the model has no classifier
     * @throws IOException if the writer fails
     */
    public static void write(PsdModel model, Samples samples, Writer out) throws IOException {
        write(model, samples, Results.csv(out));
    }

    /**
     * Writes the same rows to a file, whole or not at all: Parquet if its name ends so, and otherwise CSV.
     *
     * @throws IOException if the file cannot be written
     */
    public static void write(PsdModel model, Samples samples, Path file) throws IOException {
        Results.toFile(file, out -> write(model, samples, out));
    }

    private static void write(PsdModel model, Samples samples, Results.Destination out) throws IOException {
        Samples data = samples.as(model.preprocessing().inputType());
        model.scores(data.read(0)); // fails before anything is written
        List<String> classes = model.classNames();
        Results rows =
                out.open(data.idNames(), List.of("class", model.scoresAreProbabilities() ? "probability" : "score"));
        data.forEachBatch((batch, from) -> {
            INDArray scores = model.scores(batch);
            int[] best = scores.argMax(1).toIntVector();
            for (int row = 0; row < best.length; row++) {
                rows.write(data.id(from + row), List.of(classes.get(best[row]), scores.getFloat(row, best[row])));
            }
        });
        rows.flush();
    }
}
