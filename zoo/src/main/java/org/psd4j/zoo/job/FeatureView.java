package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.Optional;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.indexing.BooleanIndexing;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.psd4j.SpectrogramLayer;
import org.psd4j.model.Inference;
import org.psd4j.model.LabelSpreading;
import org.psd4j.model.LinearClassifier;
import org.psd4j.model.PsdModel;
import org.psd4j.spi.Draws;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.internal.FrontEnd;
import org.psd4j.zoo.internal.Stacks;

/** What a classifier or a graph of neighbours sees of the samples: a model's features, or its normalised input. */
record FeatureView(PsdModel model, boolean raw, Optional<SummaryScaling> scaling) {
    /** Statistics of the features come from at most this many samples. */
    private static final int MEASURED = 1000;

    /** Codes that explain less of the input's variance than this are taken to have lost something that matters. */
    private static final double FAITHFUL = 0.9;

    /** A signal's summary is standardised by statistics of the given samples. */
    static FeatureView features(PsdModel model, Samples samples) {
        return features(model, samples, SummaryScaling.MEANS_SHARE);
    }

    /** Returns the features of a model with a spectrogram, in which the mean spectrum counts for most. */
    static FeatureView mostlySpectrum(PsdModel model, Samples samples) {
        return features(model, samples, SummaryScaling.SPECTRUM_SHARE);
    }

    private static FeatureView features(PsdModel model, Samples samples, double meansShare) {
        return new FeatureView(
                model,
                false,
                SummaryScaling.of(
                        model.network(), meansShare, () -> some(samples).collect(model::features)));
    }

    static FeatureView raw(PsdModel model) {
        return new FeatureView(model, true, Optional.empty());
    }

    /**
     * Without labels to judge by: whether a dense layer's codes leave so much out that its input is the better view.
     */
    static boolean losesMuch(PsdModel model, Samples samples) {
        if (!RawBypass.suits(model)) {
            return false;
        }
        Samples some = some(samples);
        INDArray rows = raw(model).of(some);
        INDArray rebuilt = some.collect(batch -> model.coder().reconstruct(model.codes(batch, Inference.PREDICTOR)));
        double variance = Math.pow(rows.subRowVector(rows.mean(0)).norm2Number().doubleValue(), 2);
        return rebuilt.squaredDistance(rows) > (1 - FAITHFUL) * variance;
    }

    private static Samples some(Samples samples) {
        return samples.select(Arrays.stream(Draws.permutation(samples.size(), Draws.at(0)))
                .limit(MEASURED)
                .sorted()
                .toArray());
    }

    /** Returns [samples, width]. */
    INDArray of(Samples samples) {
        return samples.collect(this::ofBatch);
    }

    INDArray ofBatch(INDArray batch) {
        Optional<SpectrogramLayer> frontEnd = model.frontEnd();
        if (raw && frontEnd.isPresent()) {
            // No linear classifier can read a waveform, so the control is its mean spectrum.
            return FrontEnd.meanSpectrum(frontEnd.get(), model.input().shape())
                    .apply(model.preprocessing().apply(batch));
        }
        if (raw) {
            INDArray values = model.preprocessing().apply(batch).dup();
            BooleanIndexing.replaceWhere(values, 0, Conditions.isNan()); // the padding of shorter series
            return values;
        }
        INDArray features = model.features(batch);
        scaling.ifPresent(standard -> standard.apply(features));
        return features;
    }

    LabelSpreading graph(Samples samples, int[] labels, long seed) {
        return LabelSpreading.over(rows -> of(samples.select(rows)), labels, seed);
    }

    /** Returns the model's network, ending in a classifier that was fitted to this view. */
    Model ending(LinearClassifier.Fit fit) {
        int[] shape = model.preprocessing().shape();
        Model features = model.network();
        if (features instanceof ComputationGraph graph) {
            return fit.appendTo(graph, Stacks.inputType(shape));
        }
        if (raw) {
            return RawBypass.around((MultiLayerNetwork) features, shape, fit);
        }
        MultiLayerNetwork network = fit.appendTo((MultiLayerNetwork) features, Stacks.inputType(shape));
        scaling.ifPresent(standard -> standard.foldInto(network.getOutputLayer()));
        return network;
    }

    @Override
    public String toString() {
        return raw ? "raw" : "features";
    }
}
