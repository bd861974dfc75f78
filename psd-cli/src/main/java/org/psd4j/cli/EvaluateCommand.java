package org.psd4j.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.AnomalyScorer;
import org.psd4j.model.Calibration;
import org.psd4j.model.ImageScorer;
import org.psd4j.model.Input;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Accuracy;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Anomalies;
import org.psd4j.zoo.job.Detection;
import org.psd4j.zoo.job.ImageScores;
import org.psd4j.zoo.job.Report;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "evaluate", description = "Measure a classifier, or the scores that psd score gives, on labelled data.")
final class EvaluateCommand extends ModelCommand {
    private static final int CONFUSIONS_SHOWN = 20;

    @Mixin
    LabelOptions labels;

    @Mixin
    AlarmOptions alarms;

    @Option(
            names = "--healthy",
            paramLabel = "LABEL",
            description = "For scores, the label that is no fault (default: 0, false, normal, healthy, ok or good).")
    @Nullable
    String healthy;

    private record Confusion(String truth, String predicted, long count) {}

    @Override
    Report run() throws IOException {
        PsdModel model = load(modelFile);
        boolean findsDefects = ImageScorer.suits(model) && model.classNames().isEmpty();
        if (!model.raisesAlarms() && !findsDefects && (alarms.given() || healthy != null)) {
            throw wrongCall("--false-alarms, --calibrate and --healthy need a model trained with --arch anomaly,"
                    + " or on images without labels");
        }
        Samples all = open(labels.configure(reader(model)), dataFile);
        Samples data = all.filter(row -> !all.label(row).isEmpty());
        if (data.size() == 0) {
            throw new IOException("%s has no labels to evaluate against. Give %s, or use psd %s."
                    .formatted(
                            dataFile,
                            Files.isDirectory(dataFile) && data.input() instanceof Input.Image
                                    ? "a subfolder for each"
                                    : "--label-column or --labels",
                            model.classNames().isEmpty() ? "score" : "predict"));
        }
        if (data.size() < all.size()) {
            say("warning: %d samples have no label, and are left out.".formatted(all.size() - data.size()));
        }
        if (model.raisesAlarms()) {
            IntPredicate faulty = faults(data, "");
            AnomalyScorer scorer = alarms.scorer(model, this);
            return detection(Anomalies.scores(scorer, data), scorer.threshold(), scorer.falseAlarms(), faulty);
        }
        return findsDefects ? defects(ImageScorer.of(model), data) : accuracy(model, data);
    }

    private Report defects(ImageScorer scorer, Samples data) throws IOException {
        IntPredicate faulty = faults(data, "This model has no classifier, so it is measured on finding defects. ");
        Optional<Calibration> calibration = alarms.calibrate(scorer, this);
        return detection(
                ImageScores.of(scorer, data),
                calibration.map(Calibration::threshold).orElse(Double.POSITIVE_INFINITY),
                calibration.map(Calibration::falseAlarms).orElse(0.0),
                faulty);
    }

    private Report detection(double[] scores, double threshold, double rate, IntPredicate faulty) {
        Detection found = Detection.of(scores, threshold, faulty);
        if (found.healthy() == 0 || found.faulty() == 0) {
            say("warning: no sample is labelled %s, so there is no AUROC."
                    .formatted(found.healthy() == 0 ? "healthy" : "faulty"));
        }
        Report report = new Report().value("auroc", found.auroc()).value("samples", scores.length);
        if (Double.isInfinite(threshold)) {
            return report.text(
                    "AUROC %.3f, on %d faulty and %d healthy samples. For alarms, give other healthy ones with"
                            + " --calibrate.",
                    found.auroc(), found.faulty(), found.healthy());
        }
        return report.value("recall", found.recall())
                .value("falseAlarms", found.falseAlarms())
                .value("threshold", threshold)
                .text(
                        "AUROC %.3f. Alarms on %.1f%% of %d faulty samples (recall), and on %.2f%% of %d healthy ones"
                                + " (false alarms) where %.3g%% was asked.",
                        found.auroc(),
                        100 * found.recall(),
                        found.faulty(),
                        100 * found.falseAlarms(),
                        found.healthy(),
                        100 * rate);
    }

    private IntPredicate faults(Samples data, String preamble) {
        try {
            int[] kinds = data.classIndices(List.of(healthy != null ? healthy : Detection.healthyLabel(data)));
            return row -> kinds[row] < 0;
        } catch (IllegalStateException e) {
            throw wrongCall(preamble + e.getMessage() + " Name it with --healthy");
        }
    }

    private static Report accuracy(PsdModel model, Samples data) {
        Accuracy accuracy = Accuracy.of(data, model);
        Report report = new Report()
                .value("accuracy", accuracy.overall())
                .value("meanClassAccuracy", accuracy.meanOverClasses())
                .value("majorityAccuracy", accuracy.ofMajority())
                .value("samples", data.size())
                .text(
                        "Accuracy %.2f%% on %d samples; mean over classes %.2f%%."
                                + " Always guessing the commonest class gives %.2f%%.",
                        accuracy.overall(), data.size(), accuracy.meanOverClasses(), accuracy.ofMajority());
        List<Confusion> confusions = confusions(accuracy, model.classNames());
        confusions.forEach(confusion ->
                report.value("confusion:" + confusion.truth() + "->" + confusion.predicted(), confusion.count()));
        if (!confusions.isEmpty()) {
            Report.Table table = report.table("Commonest confusions: class", "Taken for", "Samples");
            confusions.stream()
                    .limit(CONFUSIONS_SHOWN)
                    .forEach(confusion -> table.row(confusion.truth(), confusion.predicted(), confusion.count()));
        }
        return report;
    }

    private static List<Confusion> confusions(Accuracy accuracy, List<String> classes) {
        List<Confusion> confusions = new ArrayList<>();
        for (int truth = 0; truth < classes.size(); truth++) {
            for (int predicted = 0; predicted < classes.size(); predicted++) {
                if (truth != predicted && accuracy.count(truth, predicted) > 0) {
                    confusions.add(new Confusion(
                            classes.get(truth), classes.get(predicted), accuracy.count(truth, predicted)));
                }
            }
        }
        confusions.sort(Comparator.comparingLong(Confusion::count).reversed());
        return confusions;
    }
}
