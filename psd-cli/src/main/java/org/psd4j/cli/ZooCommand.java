package org.psd4j.cli;

import org.psd4j.zoo.Pretrained;
import org.psd4j.zoo.job.Report;
import picocli.CommandLine.Command;

@Command(name = "zoo", description = "List the pretrained models, whose names work wherever MODEL does.")
final class ZooCommand extends Subcommand {

    @Override
    Report run() {
        Report report = new Report();
        Report.Table table = report.table("Name", "Architecture", "What it is");
        for (Pretrained model : Pretrained.values()) {
            table.row(model, model.architecture(), model.description());
            report.value(model.toString(), model.description());
        }
        return report;
    }
}
