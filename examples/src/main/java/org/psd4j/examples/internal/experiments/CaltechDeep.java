package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.util.Locale;
import java.util.Set;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Report;
import org.psd4j.examples.internal.Split;
import org.psd4j.model.LinearClassifier;
import org.psd4j.zoo.data.ImagePipeline;
import org.psd4j.zoo.internal.Overrides;
import org.psd4j.zoo.internal.TwoStage;

/** The two-stage architecture on Caltech-101, with no labels in its features, and each design choice removed in turn. */
final class CaltechDeep {

    static final int EPOCHS = 3;

    private CaltechDeep() {}

    static void run(Context context, Datasets data, Report report) throws IOException {
        long start = System.nanoTime();
        Caltech caltech = new Caltech(context, data, ImagePipeline.paper());
        Overrides size = context.size(Overrides.NONE, new Overrides(32, null, null, null, null, 1, null));
        LinearClassifier ridge = LinearClassifier.ridge();
        Caltech.Comparison result =
                caltech.compare(ridge, split -> caltech.pretrained(split, TwoStage.layers(size, Set.of()), EPOCHS));
        result.report(report);
        double seconds = (System.nanoTime() - start) / 1e9;
        report.value("headlineSeconds", seconds)
                .table("System", "Mean class accuracy, %")
                .row("psd4j two-stage, " + caltech.splits() + " splits", Caltech.spread(result.learned()))
                .row("The same with random filters", Caltech.spread(result.random()))
                .row("Published: two PSD stages, convolutional and fine-tuned (Kavukcuoglu et al., 2010)", 66.3)
                .row("Published: multipath matching pursuit (Bo et al., 2013)", 81.4);
        report.text("The first two rows took %.0f s.", seconds);

        Split split = caltech.split(0);
        Report.Table table =
                report.table("On the first split", "Mean class accuracy, %").row("Everything", result.learned()[0]);
        for (TwoStage.Choice choice : TwoStage.Choice.values()) {
            String name = "Without " + choice.name().toLowerCase(Locale.ROOT).replace('_', ' ');
            MultiLayerNetwork network = caltech.pretrained(split, TwoStage.layers(size, Set.of(choice)), EPOCHS);
            table.row(name, caltech.accuracy(name, split, ridge, network::output));
        }
    }
}
