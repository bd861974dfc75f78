package org.psd4j.cli;

import java.io.IOException;
import java.nio.file.Path;
import org.psd4j.examples.Report;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.export.SaeLens;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "export", description = "Write a model in another tool's format.")
final class ExportCommand extends Subcommand {
    enum Format {
        SAELENS
    }

    @Parameters(paramLabel = "MODEL", description = MODEL)
    Path modelFile;

    @Option(
            names = "--format",
            required = true,
            paramLabel = "NAME",
            description = "saelens, for a dense top-k model of one round.")
    Format format;

    @Option(names = "--out", required = true, paramLabel = "DIR", description = "The folder to write.")
    Path out;

    @Override
    Report run() throws IOException {
        requireApart(out, modelFile);
        PsdModel model = load(modelFile);
        return switch (format) {
            case SAELENS -> saeLens(model);
        };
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
