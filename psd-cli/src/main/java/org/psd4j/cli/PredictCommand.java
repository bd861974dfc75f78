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
    Report write(PsdModel model, Writer csv) throws IOException {
        if (model.raisesAlarms()) {
            throw wrongCall("An anomaly model has no classes. Use psd score");
        }
        Samples data = data(model);
        if (file == null) {
            Predictions.write(model, data, csv);
        } else {
            Predictions.write(model, data, file);
        }
        return new Report()
                .value("samples", data.size())
                .value("scoreIsProbability", model.scoresAreProbabilities())
                .text(
                        model.scoresAreProbabilities()
                                ? "Scores are probabilities."
                                : "Scores are margins, not probabilities.");
    }
}
