package org.psd4j.cli;

import java.io.IOException;
import java.nio.file.Path;
import org.psd4j.examples.Experiment;
import org.psd4j.zoo.job.Report;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "reproduce", description = "Run an experiment, and print its table beside the published figures.")
final class ReproduceCommand extends Subcommand {
    @Parameters(paramLabel = "NAME", description = "${COMPLETION-CANDIDATES}.")
    Experiment experiment;

    @Option(names = "--data", required = true, paramLabel = "DIR", description = "The folder that holds the datasets.")
    Path data;

    @Option(names = "--out", paramLabel = "DIR", description = "Where plots go (default: psd-output).")
    Path folder = Path.of("psd-output");

    @Option(names = "--seed", paramLabel = "N", description = "Default: 1.")
    long seed = 1;

    @Option(names = "--quick", description = "Run a smaller version.")
    boolean quick;

    @Override
    Report run() throws IOException {
        return experiment.run(data, folder, seed, quick, this::say);
    }
}
