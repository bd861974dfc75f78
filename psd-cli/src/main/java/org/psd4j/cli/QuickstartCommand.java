package org.psd4j.cli;

import java.io.IOException;
import java.nio.file.Path;
import org.psd4j.examples.Quickstart;
import org.psd4j.zoo.job.Report;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "quickstart", description = "Learn features and a classifier from bundled data.")
final class QuickstartCommand extends Subcommand {
    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "Where the picture and the model go (default: psd-output).")
    Path folder = Path.of("psd-output");

    @Override
    Report run() throws IOException {
        return Quickstart.run(folder, this::say);
    }
}
