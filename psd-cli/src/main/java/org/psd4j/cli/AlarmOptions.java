package org.psd4j.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.AnomalyScorer;
import org.psd4j.model.Calibration;
import org.psd4j.model.ImageScorer;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Anomalies;
import org.psd4j.zoo.job.ImageScores;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The flags that set the threshold for alarms. */
final class AlarmOptions {
    private static final double USUAL_RATE = 0.01;

    @Option(
            names = "--false-alarms",
            paramLabel = "RATE",
            converter = Rate.class,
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

    /** Takes 1% as well as 0.01. */
    static final class Rate implements ITypeConverter<Double> {
        @Override
        public Double convert(String text) {
            try {
                return Double.parseDouble(text.replaceFirst("%$", "e-2"));
            } catch (NumberFormatException e) {
                throw new TypeConversionException("'" + text + "' is not a rate, such as 0.01 or 1%");
            }
        }
    }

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

    /** An image model records no healthy scores, so it has a threshold only if some images are given. */
    Optional<Calibration> calibrate(ImageScorer scorer, ModelCommand command) throws IOException {
        if (calibration == null) {
            if (falseAlarms != null) {
                throw command.wrongCall("On images, --false-alarms needs healthy ones from --calibrate");
            }
            return Optional.empty();
        }
        double rate = Objects.requireNonNullElse(falseAlarms, USUAL_RATE);
        command.checkFlags(() -> AnomalyScorer.samplesNeeded(rate));
        Samples healthy = command.open(command.reader(scorer.model()), calibration);
        Calibration found = Calibration.of(rate, ImageScores.of(scorer, healthy));
        found.warning().ifPresent(warning -> command.say("warning: " + warning));
        return Optional.of(found);
    }
}
