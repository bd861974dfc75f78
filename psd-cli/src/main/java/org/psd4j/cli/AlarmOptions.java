package org.psd4j.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Scoring;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The flags that set the threshold for alarms. */
final class AlarmOptions {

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

    @Option(
            names = "--smooth",
            paramLabel = "N",
            description = "Judge the mean of a log's last N scores (default: the model's, else 1).")
    @Nullable
    Integer smooth;

    @Option(
            names = "--follow",
            paramLabel = "N",
            description = "Let the threshold rise with a log's last N scores, so that drift, but also a lasting fault,"
                    + " becomes normal (default: the model's, else 0 for a fixed one).")
    @Nullable
    Integer follow;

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
        return falseAlarms != null || calibration != null || smooth != null || follow != null;
    }

    /** Returns the model's way of scoring, with these flags applied. */
    Scoring scoring(PsdModel model, ModelCommand command) throws IOException {
        Scoring scoring = new Scoring(model).warnings(warning -> command.say("warning: " + warning));
        command.checkFlags(() -> {
            Optional.ofNullable(falseAlarms).ifPresent(scoring::falseAlarms);
            Optional.ofNullable(smooth).ifPresent(scoring::smooth);
            Optional.ofNullable(follow).ifPresent(scoring::follow);
        });
        if (calibration != null) {
            Samples healthy = command.open(command.reader(model), calibration);
            command.checkFlags(() -> scoring.calibrate(healthy));
        }
        command.checkFlags(scoring::check);
        return scoring;
    }
}
