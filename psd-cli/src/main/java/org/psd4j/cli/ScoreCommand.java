package org.psd4j.cli;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;
import org.psd4j.examples.Report;
import org.psd4j.examples.ScorePlot;
import org.psd4j.model.AnomalyScorer;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Pictures;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Anomalies;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "score",
        description = "Give each sample's reconstruction error and code norm and, from an anomaly model,"
                + " its score, alarm and blame.")
final class ScoreCommand extends CsvCommand {
    @Mixin
    AlarmOptions alarms;

    @Option(names = "--plot", paramLabel = "FILE", description = "Draw the score over time and its threshold, as PNG.")
    @Nullable
    Path plot;

    @Override
    void checkOutputs() throws IOException {
        Path calibration = Objects.requireNonNullElse(alarms.calibration, dataFile);
        if (file != null) {
            requireOutput(file, modelFile, dataFile, calibration);
        }
        if (plot != null) {
            if (!plot.toString().toLowerCase(Locale.ROOT).endsWith(".png") || plot.equals(file)) {
                throw wrongCall("--plot needs a file of its own that ends in .png, but got " + plot);
            }
            requireOutput(plot, modelFile, dataFile, calibration);
        }
    }

    @Override
    String write(PsdModel model, Samples data, Writer csv, Report report) throws IOException {
        if (model.raisesAlarms()) {
            return writeAlarms(alarms.scorer(model, this), data, csv, report);
        }
        if (alarms.given() || plot != null) {
            throw wrongCall("--false-alarms, --calibrate and --plot need a model trained with --arch anomaly");
        }
        int flagged = Anomalies.write(model, data, csv);
        report.value("flagged", flagged);
        return "%d of %d samples lie outside the range of the training data.".formatted(flagged, data.size());
    }

    private String writeAlarms(AnomalyScorer scorer, Samples data, Writer csv, Report report) throws IOException {
        DoubleStream.Builder seen = DoubleStream.builder();
        int flagged = Anomalies.write(scorer, data, csv, result -> seen.add(result.score()));
        double[] scores = seen.build().toArray();
        long raised = Arrays.stream(scores)
                .filter(score -> score > scorer.threshold())
                .count();
        report.value("flagged", flagged).value("alarms", raised).value("threshold", scorer.threshold());
        if (plot != null) {
            Pictures.save(ScorePlot.draw(scores, scorer.threshold()), plot);
            report.value("plot", plot.toString());
        }
        return String.format(
                Locale.ROOT,
                "%d of %d samples raise an alarm, with a score above %.4g. The threshold aims at %.3g%% of healthy"
                        + " samples; drift breaks that rate, and --calibrate renews it.",
                raised,
                scores.length,
                scorer.threshold(),
                100 * scorer.falseAlarms());
    }
}
