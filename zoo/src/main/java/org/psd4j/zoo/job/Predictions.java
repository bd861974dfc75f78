package org.psd4j.zoo.job;

import java.io.IOException;
import java.io.Writer;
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
        Samples data = samples.as(model.preprocessing().inputType());
        model.scores(data.read(0)); // fails before anything is written
        List<String> classes = model.classNames();
        ResultCsv csv = new ResultCsv(
                out, data.idNames(), List.of("class", model.scoresAreProbabilities() ? "probability" : "score"));
        data.forEachBatch((batch, from) -> {
            INDArray scores = model.scores(batch);
            int[] best = scores.argMax(1).toIntVector();
            for (int row = 0; row < best.length; row++) {
                csv.write(data.id(from + row), List.of(classes.get(best[row]), scores.getFloat(row, best[row])));
            }
        });
        out.flush();
    }
}
