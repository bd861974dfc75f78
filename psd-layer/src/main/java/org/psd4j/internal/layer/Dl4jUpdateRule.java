package org.psd4j.internal.layer;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.deeplearning4j.nn.conf.GradientNormalization;
import org.deeplearning4j.nn.conf.layers.BaseLayer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.learning.GradientUpdater;
import org.nd4j.linalg.learning.config.IUpdater;
import org.nd4j.linalg.learning.regularization.Regularization;
import org.psd4j.internal.coding.TrainingState;
import org.psd4j.internal.coding.UpdateRule;
import org.psd4j.internal.coding.Weights;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;

/**
 * Applies a layer's gradient normalisation, regularisation and updaters in DL4J's order. DL4J's own {@code
 * LayerUpdater} does the same, but takes longer than the rest of a small step, and hides its state.
 */
final class Dl4jUpdateRule implements UpdateRule {
    private final BaseLayer layer;
    private final LayerSpec spec;
    private final FlatParameters gradients;
    private final FlatParameters values;
    private final List<Block> blocks = new ArrayList<>();

    /** A stretch of the gradient with one updater. */
    private record Block(INDArray gradient, GradientUpdater<?> updater) {}

    /** The updaters of the bias and of everything else. */
    record Updaters(IUpdater weights, IUpdater bias) {
        IUpdater of(Param param) {
            return param == Param.BIAS ? bias : weights;
        }

        long stateSize(LayerSpec spec) {
            return Param.WEIGHTS.stream()
                    .mapToLong(param -> of(param).stateSize(param.end(spec) - param.start(spec)))
                    .sum();
        }
    }

    Dl4jUpdateRule(BaseLayer layer, LayerSpec spec, Kernels kernels, Updaters updaters, TrainingState state) {
        this.layer = layer;
        this.spec = spec;
        long length = Param.DICTIONARY.end(spec);
        gradients = new FlatParameters(spec, Nd4j.create(kernels.dataType(), length), kernels);
        values = new FlatParameters(spec, Nd4j.create(kernels.dataType(), length), kernels);
        if (updaters.weights().equals(updaters.bias())) {
            addBlock(gradients.flat(), updaters.weights(), state, 0);
        } else {
            long used = 0;
            for (Param param : Param.WEIGHTS) {
                used = addBlock(param.within(gradients.flat(), spec), updaters.of(param), state, used);
            }
        }
    }

    private long addBlock(INDArray gradient, IUpdater updater, TrainingState state, long start) {
        long end = start + updater.stateSize(gradient.length());
        INDArray view = end == start ? null : state.updaterState().get(NDArrayIndex.interval(start, end));
        blocks.add(new Block(gradient, gradients.kernels().updater(updater, view, state.steps() == 0)));
        return end;
    }

    @Override
    public Weights update(Weights weights, Weights gradient, int step, int epoch) {
        gradients.write(normalized(gradient));
        regularize(Regularization.ApplyStep.BEFORE_UPDATER, weights, step, epoch);
        blocks.forEach(block -> block.updater().applyUpdater(block.gradient(), step, epoch));
        regularize(Regularization.ApplyStep.POST_UPDATER, weights, step, epoch);
        return gradients.readWeights();
    }

    private void regularize(Regularization.ApplyStep when, Weights weights, int step, int epoch) {
        for (Param param : List.of(Param.FILTERS, Param.BIAS)) {
            for (Regularization penalty : Objects.requireNonNullElse(
                    layer.getRegularizationByParam(param.key()), List.<Regularization>of())) {
                if (penalty.applyStep() == when) {
                    IUpdater updater = blocks.get(Math.min(param.ordinal(), blocks.size() - 1))
                            .updater()
                            .getConfig();
                    double rate = updater.hasLearningRate() ? updater.getLearningRate(step, epoch) : 1;
                    values.write(weights.predictor());
                    penalty.apply(
                            param.within(values.flat(), spec), param.within(gradients.flat(), spec), rate, step, epoch);
                }
            }
        }
    }

    private Weights normalized(Weights gradient) {
        double threshold = layer.getGradientNormalizationThreshold();
        return switch (Objects.requireNonNullElse(layer.getGradientNormalization(), GradientNormalization.None)) {
            case None -> gradient;
            case RenormalizeL2PerLayer -> gradient.scaled(inverse(length(gradient)));
            case ClipL2PerLayer -> gradient.scaled(Math.min(1, threshold * inverse(length(gradient))));
            case RenormalizeL2PerParamType -> each(gradient, part -> part.scaled(inverse(length(part))));
            case ClipL2PerParamType ->
                each(gradient, part -> part.scaled(Math.min(1, threshold * inverse(length(part)))));
            case ClipElementWiseAbsoluteValue -> each(gradient, part -> clipped(part, threshold));
        };
    }

    private static Matrix clipped(Matrix part, double limit) {
        double[] clipped = Vectors.map(part.toDoubles(), value -> Math.max(-limit, Math.min(limit, value)));
        return part.kernels().matrix(clipped, part.rows(), part.columns());
    }

    private static Weights each(Weights gradient, UnaryOperator<Matrix> change) {
        return Weights.of(gradient.parts().stream().map(change).toList());
    }

    private static double length(Weights gradient) {
        return Math.sqrt(
                gradient.parts().stream().mapToDouble(Matrix::squaredNorm).sum());
    }

    private static double length(Matrix part) {
        return Math.sqrt(part.squaredNorm());
    }

    private static double inverse(double length) {
        return length > 0 ? 1 / length : 0;
    }
}
