package org.psd4j.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.nd4j.linalg.api.buffer.DataType;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.export.Onnx;
import org.psd4j.zoo.export.SaeLens;
import org.psd4j.zoo.job.Report;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "export", description = "Write a model in another tool's format.")
final class ExportCommand extends Subcommand {
    enum Format {
        ONNX,
        SAELENS
    }

    @Parameters(paramLabel = "MODEL", description = MODEL)
    Path modelFile;

    @Option(
            names = "--format",
            required = true,
            paramLabel = "NAME",
            description = "onnx, or saelens for a dense top-k model of one round.")
    Format format;

    @Option(
            names = "--out",
            required = true,
            paramLabel = "PATH",
            description = "The ONNX file or SAELens folder to write.")
    Path out;

    @Override
    Report run() throws IOException {
        requireApart(out, modelFile);
        PsdModel model = load(modelFile);
        return switch (format) {
            case ONNX -> onnx(model);
            case SAELENS -> saeLens(model);
        };
    }

    private Report onnx(PsdModel model) throws IOException {
        Onnx.write(model, out);
        if (model.preprocessing().inputType() == DataType.DOUBLE) {
            say("warning: the file's input is doubles, since floats cannot tell the values of one column apart.");
        }
        long bytes = Files.size(out);
        return new Report()
                .value("out", out.toString())
                .value("bytes", bytes)
                .value("inference", "predictor")
                .text("Wrote %,d bytes to %s. Its codes are the predictor's, with no refit.", bytes, out);
    }

    private Report saeLens(PsdModel model) throws IOException {
        int latents = SaeLens.write(model, out);
        if (!model.classNames().isEmpty()) {
            say("warning: the folder holds the autoencoder, and not the classifier.");
        }
        if (model.preprocessing().fillValues().isPresent()) {
            say("warning: the folder does not fill in missing values, as the model does.");
        }
        int active = model.coder().active().orElseThrow();
        return new Report()
                .value("out", out.toString())
                .value("latents", latents)
                .value("active", active)
                .text("Wrote %d latents, %d of them active, to %s.", latents, active, out);
    }
}
