package org.psd4j.zoo.job;

import java.util.List;
import java.util.Objects;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.psd4j.PsdPretrainer;
import org.psd4j.model.Normalization;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.PsdZooModel;
import org.psd4j.zoo.data.Samples;

/** Fits an anomaly model of images: first the filters of each scale, and then the statistics of their codes. */
final class DefectFit implements ScoreFit {
    /** A few small filters are learnt as well from this many images and patches as from more. */
    private static final int MOST_IMAGES_FOR_FILTERS = 32;

    private static final int PATCHES = 12_800;
    private static final int PATCHES_PER_STEP = 128;
    private static final int IMAGES_PER_READ = 8;
    private static final int EPOCHS = 2;

    private final Choices choices;
    private final Samples healthy;
    private final PsdZooModel architecture;
    private final int epochs;
    private final int perStep;

    DefectFit(Choices choices, Samples healthy) {
        choices.refuse(
                "images do not follow one another as the rows of a log do",
                Choices.Setting.SMOOTH,
                Choices.Setting.FOLLOW);
        this.choices = choices;
        choices.frontEnd(healthy); // refuses one that was asked for
        this.healthy = healthy;
        if (choices.normalization != null && choices.normalization != Normalization.NONE) {
            throw new IllegalArgumentException("A defect model allows for lighting itself, and needs the raw pixels to"
                    + " notice a dim part. Leave `normalization(...)` out.");
        }
        DefectStatistics.requireEnough(healthy);
        PsdZooModel.Builder zoo = PsdZooModel.builder(Architecture.ANOMALY)
                .inputShape(healthy.shape())
                .seed(choices.seed);
        choices.adjustments.accept(zoo);
        architecture = zoo.build();
        epochs = Objects.requireNonNullElse(choices.epochs, EPOCHS);
        perStep = Objects.requireNonNullElse(choices.batchSize, PATCHES_PER_STEP);
        pretrainer().build();
        MemoryEstimate.of(architecture.graphConf(), healthy.shape(), healthy.size(), IMAGES_PER_READ, perStep)
                .requireAvailable();
    }

    private PsdPretrainer.Builder pretrainer() {
        PsdPretrainer.Builder builder =
                PsdPretrainer.builder().epochs(epochs).batchSize(perStep).sampleSize(PATCHES);
        choices.pretraining.accept(builder);
        return builder;
    }

    @Override
    public PsdModel.Builder fit(Warnings warned) {
        ComputationGraph graph = architecture.initGraph();
        // Each scale reads these images anew, so they are decoded once and kept.
        Samples few = DefectStatistics.some(healthy, MOST_IMAGES_FOR_FILTERS, choices.seed)
                .cached(batch -> batch);
        choices.say("Learning filters from %d images", few.size());
        pretrainer().listener(warned).build().pretrain(graph, few.shuffled(IMAGES_PER_READ, choices.seed, List.of()));
        DefectStatistics.fit(graph, healthy, choices.messages);
        return PsdModel.builder(graph, Preprocessing.none(healthy.shape()))
                .provenance("normalization", "none")
                .provenance("epochs", Integer.toString(epochs))
                .provenance("batchSize", Integer.toString(perStep));
    }
}
