package org.psd4j.cli;

import org.psd4j.zoo.job.Report;
import picocli.CommandLine.Command;

@Command(name = "classpath", description = "Print the runtime classpath, for notebooks and single-file programs.")
final class ClasspathCommand extends Subcommand {

    @Override
    Report run() {
        String classpath = System.getProperty("java.class.path");
        return new Report().text("%s", classpath).value("classpath", classpath);
    }
}
