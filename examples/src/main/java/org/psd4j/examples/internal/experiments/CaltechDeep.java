package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Report;
import org.psd4j.examples.internal.Split;
import org.psd4j.model.LinearClassifier;
import org.psd4j.zoo.data.ImagePipeline;
import org.psd4j.zoo.internal.Overrides;
import org.psd4j.zoo.internal.Stacks;
import org.psd4j.zoo.internal.TwoStage;

/**
 * The two-stage architecture on Caltech-101, with no labels in its features, and each design choice removed in turn.
 */
final class CaltechDeep {

    static final int EPOCHS = 3;

    /** Removing any other choice leaves the stages' pretraining as it was. */
    private static final Set<TwoStage.Choice> CHANGE_WHAT_IS_LEARNT =
            Set.of(TwoStage.Choice.CONTRAST_BETWEEN_STAGES, TwoStage.Choice.SHRINKAGE);

    private CaltechDeep() {}

    static void run(Context context, Datasets data, Report report) throws IOException {
        long start = System.nanoTime();
        Caltech caltech = new Caltech(context, data, ImagePipeline.paper());
        Overrides size = context.size(Overrides.NONE, new Overrides(32, null, null, null, null, 1, null));
        LinearClassifier ridge = LinearClassifier.ridge();
        List<MultiLayerNetwork> networks = new ArrayList<>();
        Caltech.Comparison result = caltech.compare(ridge, 1, split -> {
            networks.add(caltech.pretrained(split, TwoStage.layers(1, size, Set.of()), EPOCHS));
            return networks.get(networks.size() - 1);
        });
        result.report(report);
        double seconds = (System.nanoTime() - start) / 1e9;
        report.value("headlineSeconds", seconds)
                .table("System", "Mean class accuracy, %")
                .row("psd4j two-stage, " + caltech.splits() + " splits", Caltech.spread(result.learned()))
                .row("The same with random filters, first split", Caltech.spread(result.random()))
                .row("Published: two PSD stages, convolutional and fine-tuned (Kavukcuoglu et al., 2010)", 66.3)
                .row("Published: multipath matching pursuit (Bo et al., 2013)", 81.4);
        report.text("The first two rows took %.0f s.", seconds);

        Split split = caltech.split(0);
        Report.Table table =
                report.table("On the first split", "Mean class accuracy, %").row("Everything", result.learned()[0]);
        for (TwoStage.Choice choice : TwoStage.Choice.values()) {
            String name = "Without " + choice.name().toLowerCase(Locale.ROOT).replace('_', ' ');
            MultiLayerNetwork network = Stacks.of(
                    new NeuralNetConfiguration.Builder().seed(context.seed()),
                    split.train().shape(),
                    TwoStage.layers(1, size, Set.of(choice)));
            if (CHANGE_WHAT_IS_LEARNT.contains(choice)) {
                context.pretrain(network, split.train(), EPOCHS);
            } else {
                network.paramTable()
                        .forEach((key, values) -> values.assign(networks.get(0).getParam(key)));
            }
            table.row(name, caltech.accuracy(name, split, ridge, network::output));
        }
    }
}
