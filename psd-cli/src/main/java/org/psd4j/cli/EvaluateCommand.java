package org.psd4j.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.ImageScorer;
import org.psd4j.model.Input;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Accuracy;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Detection;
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
        boolean detects = model.raisesAlarms()
                || (ImageScorer.suits(model) && model.classNames().isEmpty());
        if (!detects && (alarms.given() || healthy != null)) {
            throw wrongCall("--false-alarms, --calibrate, --smooth, --follow and --healthy need a model trained with"
                    + " --arch anomaly, or on images without labels");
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
        if (!detects) {
            return accuracy(model, data);
        }
        String healthyLabel = healthyLabel(model, data);
        return alarms.scoring(model, this).evaluate(all, healthyLabel);
    }

    private String healthyLabel(PsdModel model, Samples data) {
        try {
            return healthy != null ? healthy : Detection.healthyLabel(data);
        } catch (IllegalStateException e) {
            String why =
                    model.raisesAlarms() ? "" : "This model has no classifier, so it is measured on finding defects. ";
            throw wrongCall(why + e.getMessage() + " Name it with --healthy");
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
