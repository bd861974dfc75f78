package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiConsumer;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Networks;
import org.psd4j.examples.internal.Split;
import org.psd4j.examples.internal.experiments.TwoStageVariants.Choice;
import org.psd4j.model.LinearClassifier;
import org.psd4j.zoo.data.ImagePipeline;
import org.psd4j.zoo.data.Samples;

/**
 * The two-stage architecture on Caltech-101, with no labels in its features, and each design choice removed in turn.
 */
public final class CaltechDeep {

    static final int EPOCHS = 3;

    /** The design choices whose removal changes what the stages learn, so that they must be pretrained again. */
    private static final Set<Choice> CHANGE_WHAT_IS_LEARNT = Set.of(Choice.CONTRAST_BETWEEN_STAGES, Choice.SHRINKAGE);

    /** Twice the zoo's units, with as many of them active. */
    private static final TwoStageVariants WIDE = new TwoStageVariants(1024, 0.05);

    private static final TwoStageVariants TINY = new TwoStageVariants(32, 0.1);

    private CaltechDeep() {}

    public static void run(Context context, Datasets data, Report report) throws IOException {
        long start = System.nanoTime();
        Caltech caltech = new Caltech(context, data, ImagePipeline.paper());
        Caltech.Comparison result =
                caltech.compare(LinearClassifier.ridge(), 1, split -> twoPaths(context, split.train()));
        result.report(report);
        double seconds = (System.nanoTime() - start) / 1e9;
        report.value("headlineSeconds", seconds)
                .table("System", "Mean class accuracy, %")
                .row(
                        "psd4j, two paths of two stages, " + caltech.splits() + " splits",
                        Caltech.spread(result.learned()))
                .row("The same with random filters, first split", Caltech.spread(result.random()))
                .row("Published: two PSD stages, convolutional and fine-tuned (Kavukcuoglu et al., 2010)", 66.3)
                .row("Published: multipath matching pursuit (Bo et al., 2013)", 81.4);
        report.text("The first two rows took %.0f s.", seconds);
        removeEachChoice(
                context,
                caltech,
                report.table("On the first split", "Mean class accuracy, %").row("Everything", result.learned()[0]));
    }

    private static ComputationGraph twoPaths(Context context, Samples images) {
        TwoStageVariants size = context.size(WIDE, TINY);
        ComputationGraphConfiguration.GraphBuilder conf = new NeuralNetConfiguration.Builder()
                .seed(context.seed())
                .graphBuilder()
                .addInputs("image");
        String early = addPath(conf, "early", size.without(Set.of()));
        String late = addPath(conf, "late", size.normalizingLate());
        ComputationGraph graph = new ComputationGraph(conf.addVertex("features", new MergeVertex(), early, late)
                .setOutputs("features")
                .setInputTypes(Networks.inputType(images.shape()))
                .build());
        graph.init();
        context.pretrain(graph, images, EPOCHS);
        return graph;
    }

    /** Returns the name of the path's last layer. */
    private static String addPath(ComputationGraphConfiguration.GraphBuilder conf, String path, List<Layer> layers) {
        String below = "image";
        for (int index = 0; index < layers.size(); index++) {
            conf.addLayer(path + index, layers.get(index), below);
            below = path + index;
        }
        return below;
    }

    /**
     * Removes each design choice in turn. The choices are removed from the zoo's smaller network, which is four times
     * as quick to train.
     */
    private static void removeEachChoice(Context context, Caltech caltech, Report.Table table) {
        Split split = caltech.split(0);
        TwoStageVariants size = context.size(TwoStageVariants.ZOO, TINY);
        MultiLayerNetwork whole = caltech.pretrained(split, size.without(Set.of()), EPOCHS);
        BiConsumer<String, MultiLayerNetwork> row = (name, network) ->
                table.row(name, caltech.accuracy(name, split, LinearClassifier.ridge(), network::output));
        row.accept("One path with half the units, as in the zoo", whole);
        for (Choice choice : Choice.values()) {
            MultiLayerNetwork network = context.network(
                    split.train().shape(), size.without(Set.of(choice)).toArray(Layer[]::new));
            if (CHANGE_WHAT_IS_LEARNT.contains(choice)) {
                context.pretrain(network, split.train(), EPOCHS);
            } else {
                network.paramTable().forEach((key, values) -> values.assign(whole.getParam(key)));
            }
            row.accept("That, without " + choice.name().toLowerCase(Locale.ROOT).replace('_', ' '), network);
        }
    }
}
