package org.psd4j.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.Inference;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Encoding;
import org.psd4j.zoo.job.Report;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "encode", description = "Write features, one sample a row, in input order.")
final class EncodeCommand extends ModelCommand {
    @Option(
            names = "--out",
            required = true,
            paramLabel = "FILE",
            description = "A .npy, .csv, .parquet or sparse .npz file.")
    Path file;

    @Option(
            names = "--inference",
            paramLabel = "HOW",
            description =
                    "predictor, refit, optimal or exact (default: refit for a dense top-k model, else predictor).")
    @Nullable
    Inference inference;

    @Option(names = "--top-k", paramLabel = "K", description = "Keep each row's K largest magnitudes.")
    int topK = Integer.MAX_VALUE;

    @Option(
            names = "--reconstructions",
            paramLabel = "FILE",
            description = "Also write the rebuilt samples, in their own units.")
    @Nullable
    Path rebuilt;

    @Override
    Report run() throws IOException {
        for (Path output : Stream.of(file, rebuilt).filter(Objects::nonNull).toList()) {
            if (!output.toString().toLowerCase(Locale.ROOT).matches(".*\\.(npy|csv|npz|parquet|pq)")) {
                throw wrongCall(output + " must end in .npy, .csv or .npz, or in .parquet");
            }
            requireOutput(output, modelFile, dataFile);
        }
        if (rebuilt != null
                && rebuilt.toAbsolutePath()
                        .normalize()
                        .equals(file.toAbsolutePath().normalize())) {
            throw wrongCall("--out and --reconstructions must be different files");
        }
        PsdModel model = load(modelFile);
        Encoding encoding = new Encoding(model);
        if (inference != null) {
            encoding.inference(inference);
        }
        checkFlags(() -> {
            encoding.topK(topK);
            if (rebuilt != null) {
                encoding.reconstructions(rebuilt);
            }
        });
        Samples data = data(model);
        Encoding.Result result = encoding.write(data, file);
        if (file.toString().endsWith(".npz") && result.density() > 0.5) {
            say("warning: most of these values are not zero. For a sparse file, add --top-k K, or train with"
                    + " --active K.");
        }
        Report report = new Report()
                .value("samples", data.size())
                .value("width", result.width())
                .value("density", result.density())
                .text(
                        "Wrote %d rows of %d to %s: density %.4f, or %.1f non-zero a row.",
                        data.size(), result.width(), file, result.density(), result.density() * result.width());
        result.explainedVariance()
                .ifPresent(share -> report.value("explainedVariance", share)
                        .text("They explain %.1f%% of the variance.", 100 * share));
        return report;
    }
}
