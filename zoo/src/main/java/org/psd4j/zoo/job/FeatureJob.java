package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.deeplearning4j.nn.api.Model;
import org.psd4j.BasePsdLayer;
import org.psd4j.PretrainReport;
import org.psd4j.PretrainResult;
import org.psd4j.PsdPretrainer;
import org.psd4j.SpectrogramLayer;
import org.psd4j.model.Normalization;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.options.Encoder;
import org.psd4j.spi.ResumeException;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.PsdZooModel;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.data.Scaling;

/** Pretrains features, without looking at any label. */
final class FeatureJob implements Job {
    private final Choices choices;
    private final Samples data;
    private final Samples all;
    private final boolean firstRelease;
    private final Architecture architecture;
    private final PretrainingDefaults defaults;
    private final int epochs;
    private final PsdZooModel network;
    private final BitSet heldOut;

    FeatureJob(Choices choices, Samples data) {
        this(choices, data, false);
    }

    private FeatureJob(Choices choices, Samples data, boolean firstRelease) {
        this.choices = choices;
        this.data = data;
        this.firstRelease = firstRelease;
        all = choices.withUnlabelled(data);
        architecture = Objects.requireNonNullElseGet(choices.architecture, this::suitingArchitecture);
        Optional<SpectrogramLayer> frontEnd = choices.frontEnd(all);
        defaults = PretrainingDefaults.of(architecture, data, all, choices.batchSize, frontEnd, firstRelease);
        epochs = Objects.requireNonNullElse(choices.epochs, defaults.epochs());
        PsdZooModel.Builder zoo = PsdZooModel.builder(architecture)
                .inputShape(data.shape())
                .classes(data.classNames().size())
                .seed(choices.seed);
        frontEnd.ifPresent(zoo::spectrogram);
        defaults.network().andThen(choices.adjustments).accept(zoo);
        network = zoo.build();
        heldOut = isDenseTopK() ? HeldOutFit.choose(all.size(), choices.seed) : new BitSet();
    }

    private Architecture suitingArchitecture() {
        Architecture list = Architecture.suiting(data.shape());
        if (firstRelease) {
            return list == Architecture.SMALL_COLOUR ? Architecture.SMALL_IMAGE : list;
        }
        // Images of many bands are not photographs, and their mean would throw most of them away.
        boolean photographs = list == Architecture.TWO_STAGE && data.shape()[0] <= 3;
        return photographs && choices.allowsGraph ? Architecture.MULTI_PATH : list;
    }

    private boolean isDenseTopK() {
        return architecture == Architecture.DENSE
                && network.conf().getConf(0).getLayer() instanceof BasePsdLayer psd
                && psd.getEncoder() == Encoder.TOP_K;
    }

    private PsdPretrainer.Builder pretrainer() {
        return defaults.pretrainer(choices, all.size() - heldOut.cardinality());
    }

    @Override
    public void check() {
        pretrainer().build();
        requireMemory();
    }

    private void requireMemory() {
        int[] shape = data.shape();
        MemoryEstimate estimate = architecture.isGraph()
                ? MemoryEstimate.of(network.graphConf(), shape, all.size(), defaults.perRead(), defaults.perStep())
                : MemoryEstimate.of(network.conf(), shape, all.size(), defaults.perRead(), defaults.perStep());
        estimate.requireAvailable();
    }

    /** A checkpoint that today's defaults do not fit may be one that the first release left. */
    @Override
    public TrainingResult fit(Warnings warned) {
        try {
            return pretrain(warned);
        } catch (ResumeException refusal) {
            choices.say("The checkpoint does not fit these settings. Trying those that release 0.1.0 chose");
            try {
                return new FeatureJob(choices, data, true).pretrain(warned);
            } catch (ResumeException | IllegalArgumentException again) {
                throw refusal;
            }
        }
    }

    private TrainingResult pretrain(Warnings warned) {
        PsdPretrainer pretrainer = pretrainer().listener(warned).build();
        requireMemory();
        Normalization normalization = Objects.requireNonNullElse(choices.normalization, defaults.normalization());
        String scaling = normalization.name().toLowerCase(Locale.ROOT);
        choices.say(
                "%d samples of %s: architecture %s, normalization %s, %d epochs",
                all.size(), Arrays.toString(all.shape()), architecture, scaling, epochs);
        Model layers = architecture.isGraph() ? network.initGraph() : network.init();
        Inspection.describeLayers(layers).forEach(choices.messages);
        Preprocessing preprocessing = firstRelease && normalization == Normalization.COLUMN
                ? FirstRelease.byColumn(all)
                : Scaling.fit(normalization, all, warned::onWarning);
        Samples raw = all.as(preprocessing.inputType());
        Samples training = raw.filter(row -> !heldOut.get(row));
        Samples input = Job.normalised(training, preprocessing);
        PretrainResult result =
                pretrainer.pretrain(layers, input.shuffled(defaults.perRead(), choices.seed, List.of()));
        // A resumed run's result also holds the warnings from before its checkpoint.
        result.warnings().forEach(warned::onWarning);

        PsdModel.Builder builder = PsdModel.builder(layers, preprocessing).input(all.input());
        choices.provenance.forEach(builder::provenance);
        PsdModel features = builder.provenance("samples", Integer.toString(all.size()))
                .provenance("architecture", architecture.toString())
                .provenance("normalization", scaling)
                .provenance("epochs", Integer.toString(epochs))
                .provenance("batchSize", Integer.toString(defaults.perStep()))
                .build();
        Optional<HeldOutFit> fit = heldOut.isEmpty()
                ? Optional.empty()
                : Optional.of(new HeldOutFit(features, training, raw.filter(heldOut::get)));
        Report report = report(result);
        fit.ifPresent(found -> report(found, report));
        PsdModel model = features.canReconstruct()
                ? builder.usualRange(RowScore.range(features, all)).build()
                : features;
        return new TrainingResult(model, Optional.of(result), Optional.empty(), fit, warned.all(), report);
    }

    static Report report(PretrainResult result) {
        PretrainReport last = result.layers().get(result.layers().size() - 1);
        return new Report()
                .text("%s", result.layers().stream().map(Object::toString).collect(Collectors.joining("\n")))
                .value("loss", last.loss())
                .value("lambda", last.lambda())
                .value("density", last.density())
                .value("predictorSnr", last.predictorSnr())
                .value("explainedVariance", last.explainedVariance())
                .value("deadUnits", last.deadUnits());
    }

    private static void report(HeldOutFit fit, Report report) {
        double[] sorted = Arrays.stream(fit.frequencies()).sorted().toArray();
        double median = sorted[sorted.length / 2];
        report.value("heldOutSamples", fit.samples())
                .value("heldOutExplainedVariance", fit.explainedVariance())
                .value("pcaExplainedVariance", fit.pcaExplainedVariance())
                .value("leastFrequency", sorted[0])
                .value("medianFrequency", median)
                .value("greatestFrequency", sorted[sorted.length - 1])
                .text(
                        "On %d held-out samples the codes explain %.1f%% of the variance,"
                                + " and as many principal components %.1f%%.",
                        fit.samples(), 100 * fit.explainedVariance(), 100 * fit.pcaExplainedVariance())
                .text(
                        "A unit fires on %.2f%% to %.2f%% of the samples; the median is %.2f%%.",
                        100 * sorted[0], 100 * sorted[sorted.length - 1], 100 * median);
    }
}
