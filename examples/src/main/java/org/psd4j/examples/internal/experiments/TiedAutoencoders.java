package org.psd4j.examples.internal.experiments;

import java.util.List;
import java.util.function.BiFunction;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.GradientUpdater;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.zoo.data.Samples;

/**
 * Figure 1's learned baselines. Each has one weight matrix for both directions, takes pixels from 0 to 1, and like PSD
 * is trained by Adam with steps that decay to zero.
 */
final class TiedAutoencoders {
    private static final int BATCH = 100;
    private static final double SESM_GAIN = 7;
    private static final int SESM_ITERATIONS = 8;

    private TiedAutoencoders() {}

    /** The weights, inputs × units, and the two biases; or a gradient for them. */
    private record Weights(INDArray up, INDArray hiddenBias, INDArray visibleBias) {
        INDArray hidden(INDArray visible) {
            return visible.mmul(up).addiRowVector(hiddenBias);
        }

        INDArray visible(INDArray hidden) {
            return hidden.mmul(up.transpose()).addiRowVector(visibleBias);
        }

        List<INDArray> parts() {
            return List.of(up, hiddenBias, visibleBias);
        }
    }

    /** A binary restricted Boltzmann machine, trained by one-step contrastive divergence (Hinton, 2002). */
    static Code rbm(Samples images, int units, double rate, int epochs, long seed) {
        Weights model = train(images, units, -2, rate, epochs, seed, (weights, visible) -> {
            INDArray hidden = logistic(weights.hidden(visible), 1);
            INDArray sampled =
                    Nd4j.rand(DataType.FLOAT, hidden.shape()).lt(hidden).castTo(DataType.FLOAT);
            INDArray dreamt = logistic(weights.visible(sampled), 1);
            INDArray dreamtHidden = logistic(weights.hidden(dreamt), 1);
            return new Weights(
                    outer(dreamt, dreamtHidden)
                            .subi(outer(visible, hidden))
                            .addi(weights.up().mul(2e-4 * visible.rows())),
                    dreamtHidden.sub(hidden).sum(0),
                    dreamt.sub(visible).sum(0));
        });
        return new Code(x -> logistic(model.hidden(x), 1), h -> logistic(model.visible(h), 1));
    }

    /**
     * The sparse encoding symmetric machine (Ranzato, Boureau and LeCun, 2007), which minimises ‖z − Wᵀy − bₑ‖² +
     * ‖y − W·l(z) − b_d‖² + αₛ·Σlog(1 + l(z)²) + αᵣ‖W‖₁, where l is a logistic of gain 7. Gradients here are halved.
     */
    static Code sesm(Samples images, int units, double sparsity, int epochs, long seed) {
        Weights model = train(images, units, -0.4, 3e-3, epochs, seed, (weights, y) -> {
            INDArray predicted = weights.hidden(y);
            INDArray gram = outer(weights.up(), weights.up());
            INDArray pull = y.subRowVector(weights.visibleBias()).mmul(weights.up());
            INDArray z = predicted.dup('f');
            for (int iteration = 0; iteration < SESM_ITERATIONS; iteration++) {
                INDArray l = logistic(z, SESM_GAIN);
                INDArray square = l.mul(l);
                INDArray onL = l.mmul(gram).subi(pull).addi(l.mul(sparsity).divi(square.add(1)));
                z.subi(onL.muli(l.subi(square))
                        .muli(SESM_GAIN)
                        .addi(z)
                        .subi(predicted)
                        .muli(0.1));
            }
            INDArray l = logistic(z, SESM_GAIN);
            INDArray codeError = predicted.subi(z);
            INDArray pixelError = weights.visible(l).subi(y);
            return new Weights(
                    outer(y, codeError)
                            .addi(outer(pixelError, l))
                            .addi(Transforms.sign(weights.up()).muli(2e-4 * y.rows())),
                    codeError.sum(0),
                    pixelError.sum(0));
        });
        return new Code(x -> logistic(model.hidden(x), SESM_GAIN), model::visible);
    }

    private static Weights train(
            Samples images,
            int units,
            double hiddenBias,
            double rate,
            int epochs,
            long seed,
            BiFunction<Weights, INDArray, Weights> gradients) {
        Nd4j.getRandom().setSeed(seed);
        long inputs = images.shape()[0];
        Weights weights = new Weights(
                Nd4j.randn(DataType.FLOAT, inputs, units).muli(0.01).dup('f'),
                Nd4j.zeros(DataType.FLOAT, units).addi(hiddenBias),
                Nd4j.zeros(DataType.FLOAT, inputs));
        List<GradientUpdater<?>> updaters = weights.parts().stream()
                .<GradientUpdater<?>>map(part ->
                        new Adam(rate).instantiate(Nd4j.create(DataType.FLOAT, 2 * part.length()), true))
                .toList();
        DataSetIterator batches = images.shuffled(BATCH, seed, List.of());
        int steps = epochs * ((images.size() + BATCH - 1) / BATCH);
        for (int step = 0; step < steps; step++) {
            if (!batches.hasNext()) {
                batches.reset();
            }
            INDArray batch = batches.next().getFeatures().dup('f');
            try (MemoryWorkspace ignored = Nd4j.getWorkspaceManager().getAndActivateWorkspace("tied-autoencoder")) {
                List<INDArray> gradient = gradients.apply(weights, batch).parts();
                for (int i = 0; i < gradient.size(); i++) {
                    INDArray update = gradient.get(i)
                            .reshape('f', new long[] {gradient.get(i).length()});
                    updaters.get(i).applyUpdater(update, step, 0);
                    weights.parts()
                            .get(i)
                            .subi(update.muli(1 - (double) step / steps)
                                    .reshape('f', gradient.get(i).shape()));
                }
            }
        }
        return weights;
    }

    /** The sum over samples of the outer products of their rows. */
    private static INDArray outer(INDArray left, INDArray right) {
        return Nd4j.gemm(left, right, true, false);
    }

    private static INDArray logistic(INDArray x, double gain) {
        return Transforms.sigmoid(x.mul(gain), false);
    }
}
