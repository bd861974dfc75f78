package org.psd4j.examples.internal.experiments;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.GradientUpdater;
import org.nd4j.linalg.learning.config.Adam;
import org.psd4j.internal.kernel.Elementwise;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.zoo.data.Samples;

/**
 * Figure 1's learned baselines, on the same kernels as PSD. Each has one weight matrix for both directions, takes
 * pixels from 0 to 1, and like PSD is trained by Adam with steps that decay to zero.
 *
 * <p>Alone among the examples, this class uses the library's internal kernels. The figures in docs/results.md come
 * from their arithmetic, and an RBM's sampling makes its result depend on rounding.
 */
final class TiedAutoencoders {
    private static final int BATCH = 100;
    private static final double SESM_GAIN = 7;
    private static final int SESM_ITERATIONS = 8;
    private static final Kernels KERNELS = Kernels.forType(DataType.FLOAT);

    private TiedAutoencoders() {}

    /** {@code down} is the transpose of {@code up}. */
    private record Weights(Matrix up, Matrix down, Matrix hiddenBias, Matrix visibleBias) {
        static Weights of(List<Matrix> parts) {
            return new Weights(parts.get(0), parts.get(0).transposed(), parts.get(1), parts.get(2));
        }

        Matrix hidden(Matrix visible) {
            return visible.times(up).plusRow(hiddenBias);
        }

        Matrix visible(Matrix hidden) {
            return hidden.times(down).plusRow(visibleBias);
        }
    }

    /** A binary restricted Boltzmann machine, trained by one-step contrastive divergence (Hinton, 2002). */
    static Code rbm(Samples images, int units, double rate, int epochs, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Weights model = train(images, units, -2, rate, epochs, seed, (weights, visible) -> {
            Matrix hidden = logistic(weights.hidden(visible), 1);
            Matrix dreamt = logistic(weights.visible(each(hidden, p -> random.nextDouble() < p ? 1 : 0)), 1);
            Matrix dreamtHidden = logistic(weights.hidden(dreamt), 1);
            return List.of(
                    dreamtHidden
                            .weightedSums(dreamt)
                            .minus(hidden.weightedSums(visible))
                            .plus(2e-4 * visible.rows(), weights.up()),
                    dreamtHidden.minus(hidden).columnSums(),
                    dreamt.minus(visible).columnSums());
        });
        return code(x -> logistic(model.hidden(x), 1), h -> logistic(model.visible(h), 1));
    }

    /**
     * The sparse encoding symmetric machine (Ranzato, Boureau and LeCun, 2007), which minimises ‖z − Wᵀy − bₑ‖² +
     * ‖y − W·l(z) − b_d‖² + αₛ·Σlog(1 + l(z)²) + αᵣ‖W‖₁, where l is a logistic of gain 7. Gradients here are halved.
     */
    static Code sesm(Samples images, int units, double sparsity, int epochs, long seed) {
        Weights model = train(images, units, -0.4, 3e-3, epochs, seed, (weights, y) -> {
            Matrix predicted = weights.hidden(y);
            Matrix gram = weights.down().times(weights.up());
            Matrix pull = y.plusRow(weights.visibleBias().scaled(-1)).times(weights.up());
            Matrix z = predicted;
            for (int iteration = 0; iteration < SESM_ITERATIONS; iteration++) {
                Matrix l = logistic(z, SESM_GAIN);
                Matrix onL = l.times(gram).minus(pull).plus(sparsity, each(l, value -> value / (1 + value * value)));
                z = z.plus(-0.1, z.minus(predicted).plus(SESM_GAIN, onL.multiplied(l.minus(l.multiplied(l)))));
            }
            Matrix l = logistic(z, SESM_GAIN);
            Matrix codeError = predicted.minus(z);
            Matrix pixelError = weights.visible(l).minus(y);
            return List.of(
                    codeError
                            .weightedSums(y)
                            .plus(l.weightedSums(pixelError))
                            .plus(2e-4 * y.rows(), weights.up().map(Elementwise.SIGN)),
                    codeError.columnSums(),
                    pixelError.columnSums());
        });
        return code(x -> logistic(model.hidden(x), SESM_GAIN), model::visible);
    }

    private static Weights train(
            Samples images,
            int units,
            double hiddenBias,
            double rate,
            int epochs,
            long seed,
            BiFunction<Weights, Matrix, List<Matrix>> gradients) {
        Random random = new Random(seed);
        int inputs = images.shape()[0];
        List<Matrix> parts = new ArrayList<>(List.of(
                KERNELS.matrix(Vectors.generate(inputs * units, any -> 0.01 * random.nextGaussian()), inputs, units),
                KERNELS.row(Vectors.generate(units, any -> hiddenBias)),
                KERNELS.row(new double[inputs])));
        List<INDArray> updates = parts.stream()
                .map(part -> Nd4j.create(DataType.FLOAT, (long) part.rows() * part.columns()))
                .toList();
        List<GradientUpdater<?>> updaters = updates.stream()
                .<GradientUpdater<?>>map(update ->
                        KERNELS.updater(new Adam(rate), Nd4j.create(DataType.FLOAT, 2 * update.length()), true))
                .toList();
        DataSetIterator batches = images.shuffled(BATCH, seed, List.of());
        int steps = epochs * ((images.size() + BATCH - 1) / BATCH);
        for (int step = 0; step < steps; step++) {
            if (!batches.hasNext()) {
                batches.reset();
            }
            List<Matrix> gradient = gradients.apply(
                    Weights.of(parts), KERNELS.samples(batches.next().getFeatures()));
            for (int i = 0; i < parts.size(); i++) {
                Matrix part = parts.get(i);
                gradient.get(i).writeTo(updates.get(i), 0);
                updaters.get(i).applyUpdater(updates.get(i), step, 0);
                parts.set(
                        i,
                        part.plus(
                                (double) step / steps - 1,
                                KERNELS.read(updates.get(i), 0, part.rows(), part.columns())));
            }
        }
        return Weights.of(parts);
    }

    private static Matrix logistic(Matrix x, double gain) {
        return x.scaled(gain / 2).map(Elementwise.TANH).scaled(0.5).shiftRows(Vectors.generate(x.rows(), any -> 0.5));
    }

    private static Matrix each(Matrix x, DoubleUnaryOperator function) {
        return KERNELS.matrix(Vectors.map(x.toDoubles(), function), x.rows(), x.columns());
    }

    private static Code code(UnaryOperator<Matrix> encode, UnaryOperator<Matrix> decode) {
        return new Code(
                x -> KERNELS.toArray(encode.apply(KERNELS.samples(x))),
                z -> KERNELS.toArray(decode.apply(KERNELS.samples(z))));
    }
}
