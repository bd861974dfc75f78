package org.psd4j.cli;

import java.io.IOException;
import java.io.Writer;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Predictions;
import org.psd4j.zoo.job.Report;
import picocli.CommandLine.Command;

@Command(name = "predict", description = "Give each sample's class and score, as CSV.")
final class PredictCommand extends CsvCommand {

    @Override
    String write(PsdModel model, Samples data, Writer csv, Report report) throws IOException {
        if (model.raisesAlarms()) {
            throw wrongCall("An anomaly model has no classes. Use psd score");
        }
        Predictions.write(model, data, csv);
        report.value("scoreIsProbability", model.scoresAreProbabilities());
        return model.scoresAreProbabilities() ? "Scores are probabilities." : "Scores are margins, not probabilities.";
    }
}
