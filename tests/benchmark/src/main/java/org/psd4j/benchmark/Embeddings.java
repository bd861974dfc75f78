package org.psd4j.benchmark;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import org.psd4j.PretrainListener;
import org.psd4j.PretrainReport;
import org.psd4j.model.Inference;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Encoding;
import org.psd4j.zoo.job.Training;

/** Trains a top-k model as {@code psd train --active 32} does, once, in a fresh JVM. */
public final class Embeddings {
    private Embeddings() {}

    /** Takes a folder with train.npy and test.npy, and the epochs. Prints the seconds and the variance explained. */
    public static void main(String[] arguments) throws IOException {
        try (Samples train = new DataReader().open(Path.of(arguments[0], "train.npy"));
                Samples test = new DataReader().open(Path.of(arguments[0], "test.npy"))) {
            long start = System.nanoTime();
            long[] end = {0};
            PretrainListener clock = new PretrainListener() {
                @Override
                public boolean watchesNetwork() {
                    return false;
                }

                @Override
                public void onEpoch(PretrainReport report) {
                    end[0] = System.nanoTime();
                }
            };
            PsdModel model = new Training()
                    .adjust(zoo -> zoo.units(2048).active(32))
                    .epochs(Integer.parseInt(arguments[1]))
                    .pretraining(pretrainer -> pretrainer.listener(clock))
                    .run(train)
                    .model();
            // The peer has no refit, so the predicted codes count.
            double explained = new Encoding(model)
                    .inference(Inference.PREDICTOR)
                    .write(test, Path.of(arguments[2]))
                    .explainedVariance()
                    .orElseThrow();
            System.out.printf(Locale.ROOT, "%.2f %.4f%n", (double) (end[0] - start) / 1e9, explained);
        }
    }
}
