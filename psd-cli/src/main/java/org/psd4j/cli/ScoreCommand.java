package org.psd4j.cli;

import java.io.IOException;
import java.io.Writer;
import org.psd4j.examples.Report;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Anomalies;
import picocli.CommandLine.Command;

@Command(name = "score", description = "Give each sample's reconstruction error and code norm, and flag unusual ones.")
final class ScoreCommand extends CsvCommand {

    @Override
    String write(PsdModel model, Samples data, Writer csv, Report report) throws IOException {
        int flagged = Anomalies.write(model, data, csv);
        report.value("flagged", flagged);
        return "%d of %d samples lie outside the range of the training data.".formatted(flagged, data.size());
    }
}
