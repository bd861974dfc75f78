package org.psd4j.cli;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.AnomalyScorer;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.job.Anomalies;
import picocli.CommandLine.Option;

/** The flags that set an anomaly model's threshold. */
final class AlarmOptions {
    @Option(
            names = "--false-alarms",
            paramLabel = "RATE",
            description = "The share of healthy samples that raise an alarm (default: the model's, else 0.01)."
                    + " Drift breaks it.")
    @Nullable
    Double falseAlarms;

    @Option(
            names = "--calibrate",
            paramLabel = "DATA",
            description = "Take the threshold from these healthy samples, which training must not have seen.")
    @Nullable
    Path calibration;

    boolean given() {
        return falseAlarms != null || calibration != null;
    }

    /** Returns the model's scorer with these flags applied, and warns if its rate cannot hold. */
    AnomalyScorer scorer(PsdModel model, ModelCommand command) throws IOException {
        AnomalyScorer scorer = AnomalyScorer.of(model);
        if (falseAlarms != null) {
            double rate = falseAlarms;
            command.checkFlags(() -> AnomalyScorer.samplesNeeded(rate));
            scorer = scorer.withFalseAlarms(rate);
        }
        if (calibration != null) {
            scorer = scorer.calibratedOn(Anomalies.scores(scorer, command.open(command.reader(model), calibration)));
        }
        scorer.warning().ifPresent(warning -> command.say("warning: " + warning));
        return scorer;
    }
}
