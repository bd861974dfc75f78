package org.psd4j.internal.layer;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.conf.GradientNormalization;
import org.deeplearning4j.nn.conf.layers.BaseLayer;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.learning.GradientUpdater;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.config.IUpdater;
import org.nd4j.linalg.learning.regularization.Regularization;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Variable;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.internal.training.BatchFit;
import org.psd4j.internal.training.FusedAdam;
import org.psd4j.internal.training.Optimizer;
import org.psd4j.internal.training.TrainingStep;
import org.psd4j.internal.training.Weights;

/**
 * Applies a layer's gradient normalisation, regularisation and updaters in DL4J's order. DL4J's own {@code
 * LayerUpdater} does the same, but takes longer than the rest of a small step, and hides its state.
 */
final class Dl4jOptimizer implements Optimizer {
    private final BaseLayer layer;
    private final Kernels kernels;
    private final List<Param> parts = new ArrayList<>();
    private final List<Block> blocks = new ArrayList<>();
    private final INDArray gradients;
    private final INDArray state;

    /** A stretch of the gradient with one updater. */
    private record Block(INDArray gradient, GradientUpdater<?> updater) {}

    private Dl4jOptimizer(PsdRuntime runtime, IUpdater ofWeights, IUpdater ofBias) {
        layer = runtime.layerConf();
        kernels = runtime.kernels();
        long length = 0;
        for (Param param : Param.of(runtime.spec()).values()) {
            if (Param.isLearnt(param.key())) {
                parts.add(new Param(param.key(), length, param.rows(), param.columns()));
                length += param.length();
            }
        }
        gradients = Nd4j.create(kernels.dataType(), length);
        List<Param> stretches =
                ofWeights.equals(ofBias) ? List.of(new Param("", 0, 1, Math.toIntExact(length))) : parts;
        Function<Param, IUpdater> updaters = param -> param.key().equals(Param.BIAS) ? ofBias : ofWeights;
        long size = stretches.stream()
                .mapToLong(param -> updaters.apply(param).stateSize(param.length()))
                .sum();
        state = Nd4j.create(kernels.dataType(), Math.max(1, size));
        long start = 0;
        for (Param stretch : stretches) {
            IUpdater updater = updaters.apply(stretch);
            long end = start + updater.stateSize(stretch.length());
            INDArray view = end == start ? null : state.get(NDArrayIndex.interval(start, end));
            blocks.add(new Block(stretch.within(gradients), updater.instantiate(view, true)));
            start = end;
        }
    }

    /** Returns the optimiser for a layer: plain Adam has a faster one with the same arithmetic and state. */
    static Optimizer of(PsdRuntime runtime, @Nullable IUpdater chosen, Weights weights) {
        BaseLayer layer = runtime.layerConf();
        IUpdater ofWeights = chosen != null ? chosen : layer.getIUpdater();
        IUpdater ofBias = chosen != null ? chosen : layer.getUpdaterByParam(Param.BIAS);
        boolean plain = ofWeights.equals(ofBias)
                && normalization(layer) == GradientNormalization.None
                && penalties(layer, Param.FILTERS).isEmpty()
                && penalties(layer, Param.BIAS).isEmpty();
        return plain && ofWeights.getClass() == Adam.class
                ? new FusedAdam((Adam) ofWeights, weights)
                : new Dl4jOptimizer(runtime, ofWeights, ofBias);
    }

    @Override
    public void step(List<Variable> weights, BatchFit fit, Step step) {
        List<Matrix> means = normalized(IntStream.range(0, parts.size())
                .mapToObj(part -> fit.gradient().get(part).dense().scaled(step.gradientFactor() * step.units()[part]))
                .toList());
        IntStream.range(0, parts.size())
                .forEach(part ->
                        means.get(part).writeTo(gradients, parts.get(part).start()));
        regularize(Regularization.ApplyStep.BEFORE_UPDATER, weights, step);
        blocks.forEach(block -> block.updater()
                .applyUpdater(block.gradient(), step.number(), step.control().epoch()));
        regularize(Regularization.ApplyStep.POST_UPDATER, weights, step);

        List<Matrix> updates = parts.stream()
                .map(part -> kernels.arrays().read(gradients, part.start(), part.rows(), part.columns()))
                .toList();
        updates.forEach(update ->
                TrainingStep.requireModerate(length(update) / Math.sqrt((double) update.rows() * update.columns())));
        for (int part = 0; part < parts.size(); part++) {
            Variable variable = weights.get(part);
            Matrix moved = variable.value().plus(-step.control().damping() * step.units()[part], updates.get(part));
            if (part != Weights.ATOMS) {
                variable.set(moved);
            } else if (step.learnsDictionary()) {
                variable.set(moved.unitRows());
            }
        }
    }

    @Override
    public INDArray state() {
        return state;
    }

    @Override
    public void restore(INDArray saved) {
        state.assign(saved);
    }

    private void regularize(Regularization.ApplyStep when, List<Variable> weights, Step step) {
        int epoch = step.control().epoch();
        for (int part : new int[] {Weights.FILTERS, Weights.BIAS}) {
            for (Regularization penalty : penalties(layer, parts.get(part).key())) {
                if (penalty.applyStep() == when) {
                    IUpdater updater = blocks.get(Math.min(part, blocks.size() - 1))
                            .updater()
                            .getConfig();
                    double rate = updater.hasLearningRate() ? updater.getLearningRate(step.number(), epoch) : 1;
                    Matrix values = weights.get(part).value().scaled(1 / step.units()[part]);
                    penalty.apply(
                            kernels.arrays().toArray(values).reshape(-1),
                            parts.get(part).within(gradients),
                            rate,
                            step.number(),
                            epoch);
                }
            }
        }
    }

    private List<Matrix> normalized(List<Matrix> gradient) {
        GradientNormalization kind = normalization(layer);
        double threshold = layer.getGradientNormalizationThreshold();
        double whole =
                Math.sqrt(gradient.stream().mapToDouble(Matrix::squaredNorm).sum());
        return gradient.stream()
                .map(part -> switch (kind) {
                    case None -> part;
                    case RenormalizeL2PerLayer -> part.scaled(inverse(whole));
                    case ClipL2PerLayer -> part.scaled(Math.min(1, threshold * inverse(whole)));
                    case RenormalizeL2PerParamType -> part.scaled(inverse(length(part)));
                    case ClipL2PerParamType -> part.scaled(Math.min(1, threshold * inverse(length(part))));
                    case ClipElementWiseAbsoluteValue ->
                        kernels.matrix(
                                Vectors.map(
                                        part.toDoubles(), value -> Math.max(-threshold, Math.min(threshold, value))),
                                part.rows(),
                                part.columns());
                })
                .toList();
    }

    private static GradientNormalization normalization(BaseLayer layer) {
        return Objects.requireNonNullElse(layer.getGradientNormalization(), GradientNormalization.None);
    }

    private static List<Regularization> penalties(BaseLayer layer, String key) {
        return Objects.requireNonNullElse(layer.getRegularizationByParam(key), List.of());
    }

    private static double length(Matrix part) {
        return Math.sqrt(part.squaredNorm());
    }

    private static double inverse(double length) {
        return length > 0 ? 1 / length : 0;
    }
}
