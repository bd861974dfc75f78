package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.psd4j.model.AnomalyScorer;
import org.psd4j.model.Normalization;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.PsdZooModel;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.data.Scaling;
import org.psd4j.zoo.internal.AnomalyLayers;

/**
 * From healthy samples to an anomaly model: whiten, learn a dictionary with one active unit, and set a threshold on
 * samples that neither step saw. The components are {@link Training}'s settings.
 */
record AnomalyTraining(
        Normalization normalization,
        @Nullable Integer epochs,
        long seed,
        double falseAlarms,
        @Nullable Samples calibration,
        Consumer<PsdZooModel.Builder> adjustments) {

    /** Whitening takes time as the cube of the width. */
    private static final int MOST_VALUES = 2048;

    private static final int LEAST_SAMPLES = 8;
    /** With more atoms than one for this many samples, they learn the samples' noise. */
    private static final int SAMPLES_PER_UNIT = 4;

    private static final int MOST_EPOCHS = 10;
    private static final int LEAST_EPOCHS = 2;
    /** On long logs, fewer epochs make about this many visits to samples. */
    private static final int VISITS = 1_000_000;

    private static final int NAMES_SHOWN = 10;

    private record Plan(HealthySplit split, int epochs, PsdZooModel network) {}

    void check(Samples healthy) {
        plan(healthy);
    }

    private Plan plan(Samples healthy) {
        int[] shape = healthy.shape();
        int width = Arrays.stream(shape).reduce(1, Math::multiplyExact);
        if (shape.length > 2 || width > MOST_VALUES) {
            throw new IllegalArgumentException(
                    "The anomaly architecture takes rows or windows of at most %d values, but the samples are %s.%s"
                            .formatted(
                                    MOST_VALUES,
                                    Arrays.toString(shape),
                                    shape.length > 2 ? " The default architecture for images can score them." : ""));
        }
        AnomalyScorer.samplesNeeded(falseAlarms);
        HealthySplit split = calibration == null
                ? HealthySplit.of(healthy, falseAlarms, seed)
                : new HealthySplit(healthy, calibration);
        int size = split.training().size();
        if (size < LEAST_SAMPLES) {
            throw new IllegalStateException(
                    "An anomaly model needs %d samples to train on, besides those that set its threshold, and has %d."
                            .formatted(LEAST_SAMPLES, size));
        }
        PsdZooModel.Builder zoo = PsdZooModel.builder(Architecture.ANOMALY)
                .inputShape(width)
                .units(Math.min(AnomalyLayers.MOST_UNITS, size / SAMPLES_PER_UNIT))
                .seed(seed);
        adjustments.accept(zoo);
        PsdZooModel network = zoo.build();
        int passes = Objects.requireNonNullElse(epochs, Math.max(LEAST_EPOCHS, Math.min(MOST_EPOCHS, VISITS / size)));
        if (passes < 1) {
            throw new IllegalArgumentException("epochs must be at least 1, but got " + passes + ".");
        }
        MemoryEstimate.of(network.conf(), new int[] {width}, size, 1, 1).requireAvailable();
        return new Plan(split, passes, network);
    }

    /** Trains on {@code healthy}, which is {@code table} and any further samples. */
    TrainingResult run(
            Samples table,
            Samples healthy,
            Map<String, String> provenance,
            Consumer<String> messages,
            Warnings warned) {
        Plan plan = plan(healthy);
        Samples training = plan.split().training();
        if (table.classNames().size() > 1) {
            warned.onWarning(
                    "An anomaly model ignores labels, and takes every sample as healthy. These have %d classes."
                            .formatted(table.classNames().size()));
        }
        table.columns().ifPresent(columns -> warnOfConstantColumns(columns.features(), training, warned));
        messages.accept("%d samples of %s: architecture anomaly, %d epochs; %d others set the threshold"
                .formatted(
                        training.size(),
                        Arrays.toString(training.shape()),
                        plan.epochs(),
                        plan.split().heldOut().size()));
        Preprocessing preprocessing = Scaling.fit(normalization, training, warned::onWarning);
        Samples input = training.as(preprocessing.inputType())
                .map(preprocessing::apply)
                .as(DataType.FLOAT)
                .flattened();
        MultiLayerNetwork network = plan.network().init();
        Inspection.describeLayers(network).forEach(messages);
        AnomalyFit.fit(network, input, plan.epochs(), seed);

        PsdModel.Builder model = PsdModel.builder(network, preprocessing).alarms(falseAlarms);
        table.columns().ifPresent(model::columns);
        Map<String, String> facts = new LinkedHashMap<>(provenance);
        facts.put("samples", Integer.toString(training.size()));
        facts.put("architecture", Architecture.ANOMALY.toString());
        facts.put("normalization", normalization.name().toLowerCase(Locale.ROOT));
        facts.put("epochs", Integer.toString(plan.epochs()));
        facts.forEach(model::provenance);
        PsdModel uncalibrated = model.build();
        double[] scores =
                Anomalies.scores(AnomalyScorer.of(uncalibrated), plan.split().heldOut());
        PsdModel finished = model.alarms(falseAlarms, scores)
                .usualRange(Anomalies.range(uncalibrated, healthy))
                .build();
        AnomalyScorer.of(finished).warning().ifPresent(warned::onWarning);
        return new TrainingResult(finished, Optional.empty(), Optional.empty(), Optional.empty(), warned.all());
    }

    /** A column of fault labels is constant in healthy rows. As a feature, it would give every fault away. */
    private static void warnOfConstantColumns(List<String> names, Samples healthy, Warnings warned) {
        int steps = healthy.shape().length == 2 ? healthy.shape()[1] : 1;
        Samples rows = healthy.as(DataType.DOUBLE).flattened();
        double[] first = rows.read(0).toDoubleVector();
        BitSet varies = new BitSet();
        rows.forEachBatch((batch, from) -> {
            double[] values = batch.dup('c').data().asDouble();
            for (int at = 0; at < values.length; at++) {
                int column = at % first.length / steps;
                if (values[at] != first[column * steps]) {
                    varies.set(column);
                }
            }
        });
        List<String> constant = IntStream.range(0, names.size())
                .filter(column -> !varies.get(column))
                .mapToObj(names::get)
                .toList();
        if (!constant.isEmpty()) {
            warned.onWarning(("These columns never change in training, and still count in the score: %s%s."
                            + " If one marks faults, leave it out with `ignoreColumns(...)`.")
                    .formatted(
                            String.join(", ", constant.subList(0, Math.min(NAMES_SHOWN, constant.size()))),
                            constant.size() > NAMES_SHOWN ? " and more" : ""));
        }
    }
}
