package org.psd4j.cli;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.psd4j.examples.ScorePlot;
import org.psd4j.model.AnomalyScorer;
import org.psd4j.model.Calibration;
import org.psd4j.model.ImageScorer;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Pictures;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Anomalies;
import org.psd4j.zoo.job.ImageScores;
import org.psd4j.zoo.job.Report;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "score",
        description = "Say how unusual each sample is: with an alarm and the column to blame from an anomaly model,"
                + " and with the place of the worst patch from an image model.")
final class ScoreCommand extends CsvCommand {
    @Mixin
    AlarmOptions alarms;

    @Option(names = "--plot", paramLabel = "FILE", description = "Draw the score over time and its threshold, as PNG.")
    @Nullable
    Path plot;

    @Option(
            names = "--maps",
            paramLabel = "DIR",
            description = "For each image, draw what the dictionary cannot explain as a heat map.")
    @Nullable
    Path maps;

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
        if (maps != null) {
            requireApartFromImages(maps, dataFile);
            requireApartFromImages(maps, calibration);
        }
    }

    /** A map among the images could replace one, and would be read as one the next time. */
    private void requireApartFromImages(Path folder, Path data) throws IOException {
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            throw wrongCall("--maps needs a folder, but " + folder + " is a file");
        }
        for (Path above = folder.toAbsolutePath().normalize(); above != null; above = above.getParent()) {
            if (Files.exists(above) && Files.exists(data) && Files.isSameFile(above, data)) {
                throw wrongCall("--maps needs a folder outside " + data);
            }
        }
    }

    @Override
    String write(PsdModel model, Samples data, Writer csv, Report report) throws IOException {
        if (ImageScorer.suits(model)) {
            return writeImages(ImageScorer.of(model), data, csv, report);
        }
        if (maps != null) {
            throw wrongCall("--maps needs a convolutional model of images");
        }
        if (model.raisesAlarms()) {
            return writeAlarms(alarms.scorer(model, this), data, csv, report);
        }
        if (alarms.given() || plot != null) {
            throw wrongCall("--false-alarms, --calibrate and --plot need a model trained with --arch anomaly,"
                    + " or on images");
        }
        int flagged = Anomalies.write(model, data, csv);
        if (model.usualRange().isEmpty()) {
            return "This model does not record the range of its training data, so no sample is flagged.";
        }
        report.value("flagged", flagged);
        return "%d of %d samples lie outside the range of the training data.".formatted(flagged, data.size());
    }

    private String writeImages(ImageScorer scorer, Samples data, Writer csv, Report report) throws IOException {
        if (plot != null && alarms.calibration == null) {
            throw wrongCall("On images, --plot needs a threshold from --calibrate");
        }
        Optional<Calibration> calibration = alarms.calibrate(scorer, this);
        double threshold = calibration.map(Calibration::threshold).orElse(Double.POSITIVE_INFINITY);
        double[] scores = ImageScores.write(scorer, data, threshold, csv, maps);
        int worst = IntStream.range(0, scores.length).reduce(0, (best, row) -> scores[row] > scores[best] ? row : best);
        report.value("greatestScore", scores[worst]);
        if (maps != null) {
            report.value("maps", maps.toString());
        }
        return calibration.isPresent()
                ? reportAlarms(scores, threshold, calibration.get().falseAlarms(), report)
                : String.format(
                        Locale.ROOT,
                        "The highest of %d scores is %.4g, for %s. For alarms, give healthy images with --calibrate.",
                        scores.length,
                        scores[worst],
                        data.id(worst).get(0));
    }

    private String writeAlarms(AnomalyScorer scorer, Samples data, Writer csv, Report report) throws IOException {
        DoubleStream.Builder scores = DoubleStream.builder();
        report.value("flagged", Anomalies.write(scorer, data, csv, result -> scores.add(result.score())));
        return reportAlarms(scores.build().toArray(), scorer.threshold(), scorer.falseAlarms(), report);
    }

    private String reportAlarms(double[] scores, double threshold, double falseAlarms, Report report)
            throws IOException {
        long raised = Arrays.stream(scores).filter(score -> score > threshold).count();
        report.value("alarms", raised).value("threshold", threshold);
        if (plot != null) {
            Pictures.save(ScorePlot.draw(scores, threshold), plot);
            report.value("plot", plot.toString());
        }
        return String.format(
                Locale.ROOT,
                "%d of %d samples raise an alarm, with a score above %.4g. The threshold aims at %.3g%% of healthy"
                        + " samples; drift breaks that rate, and --calibrate renews it.",
                raised,
                scores.length,
                threshold,
                100 * falseAlarms);
    }
}
