package org.psd4j.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.psd4j.examples.Report;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Accuracy;
import org.psd4j.zoo.data.Samples;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "evaluate", description = "Measure a classifier on labelled data.")
final class EvaluateCommand extends ModelCommand {
    private static final int CONFUSIONS_SHOWN = 20;

    @Mixin
    LabelOptions labels;

    private record Confusion(String truth, String predicted, long count) {}

    @Override
    Report run() throws IOException {
        PsdModel model = load(modelFile);
        Samples all = open(labels.configure(reader(model)), dataFile);
        Samples data = all.filter(row -> !all.label(row).isEmpty());
        if (data.size() == 0) {
            throw new IOException(dataFile
                    + " has no labels to evaluate against. Give --label-column or --labels, or use psd predict.");
        }
        if (data.size() < all.size()) {
            say("warning: %d samples have no label, and are left out.".formatted(all.size() - data.size()));
        }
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
