package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.psd4j.PretrainReport;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.model.Inference;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Encoding;
import org.psd4j.zoo.job.Training;
import org.psd4j.zoo.job.TrainingResult;

/** How much of sentence embeddings' variance 32 non-zeros explain, with the defaults of {@code psd train}. */
public final class SentenceCodes {
    private SentenceCodes() {}

    public static void run(Context context, Datasets data, Report report) throws IOException {
        int units = context.size(2048, 64);
        int active = context.size(32, 4);
        try (Samples train = data.intents("train");
                Samples test = data.intents("test")) {
            Training training = new Training()
                    .seed(context.seed())
                    .adjust(zoo -> zoo.units(units).active(active));
            context.say("Training %d units on %d embeddings", units, train.size());
            TrainingResult result = (context.quick() ? training.epochs(1) : training).run(train);
            Path codes = context.out().resolve("embeddings.npz");
            Report.Table table = report.table("Codes of the test set", "Variance explained, %");
            for (Inference inference : List.of(Inference.PREDICTOR, Inference.EXACT, Inference.REFIT)) {
                double explained = new Encoding(result.model())
                        .inference(inference)
                        .write(test, codes)
                        .explainedVariance()
                        .orElseThrow();
                String name = inference.name().toLowerCase(Locale.ROOT);
                report.value(name + "ExplainedVariance", explained);
                table.row("--inference " + name, 100 * explained);
            }
            result.heldOut()
                    .ifPresent(fit -> report.value("pcaExplainedVariance", fit.pcaExplainedVariance())
                            .text(
                                    "On held-out training rows, %d principal components explain %.1f%%.",
                                    active, 100 * fit.pcaExplainedVariance()));
            PretrainReport last = result.pretraining().orElseThrow().layers().get(0);
            report.value("deadUnits", last.deadUnits()).text("%d of %d units are dead.", last.deadUnits(), units);
        }
    }
}
