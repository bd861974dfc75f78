package org.psd4j.internal.pretrain;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Variable;
import org.psd4j.internal.layer.LayerStream;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.internal.layer.TrainingSamples;
import org.psd4j.internal.training.Parameters;
import org.psd4j.internal.training.Statistics;
import org.psd4j.internal.training.Weights;

/**
 * One layer of an {@link OnlineRun}. Its learning rate never falls to zero, so its weights keep jittering. A running
 * average of them (Polyak and Juditsky, 1992) does about as well as the weights at the end of a run whose rate did.
 */
final class OnlineLayer {

    /** The average reaches back over about this share of the steps so far, and at most {@link #LONGEST_AVERAGE}. */
    private static final double AVERAGED_SHARE = 0.05;

    private static final int LONGEST_AVERAGE = 100;

    private final PsdRuntime runtime;
    private final LearningRateSchedule schedule;
    private final LayerStream stream;
    private final List<Variable> average;

    OnlineLayer(PsdRuntime runtime) {
        this.runtime = runtime;
        schedule = LearningRateSchedule.of(runtime, null);
        stream = new LayerStream(runtime, schedule.updater());
        average = present().weights().parts().stream().map(Matrix::variable).toList();
    }

    PsdRuntime runtime() {
        return runtime;
    }

    LayerStream stream() {
        return stream;
    }

    /** Takes one step on a batch of whole inputs, and otherwise a step on random patches for each image or series. */
    Summary learn(Network.Input input, Supplier<String> batch) {
        TrainingSamples samples = new TrainingSamples(runtime);
        Statistics total = runtime.spec().noStatistics();
        long count = runtime.spec().geometry().codesWholeInputs()
                ? 1
                : input.values().size(0);
        runtime.kernels().memory().run(() -> {
            Rows all = samples.all(input.values(), input.mask(), batch);
            for (int step = 0; step < count && all.rows() > 0; step++) {
                int number = steps();
                boolean calibrated = present().calibrated();
                total.add(stream.step(() -> samples.forStep(all, number), schedule.endless(number), batch));
                // The first step that is not blank rescales the weights, so the average starts afresh there.
                follow(calibrated ? 1 / Math.min(LONGEST_AVERAGE, 1 + AVERAGED_SHARE * number) : 1);
            }
        });
        return new Summary(
                Network.nameOf(runtime), 1, 1, steps(), 0, stream.trainer().lambda(), total, Double.NaN);
    }

    /** Gives a copy of the layer the averaged weights. */
    void writeAverage(PsdRuntime copy) {
        runtime.kernels().memory().run(() -> {
            List<Matrix> parts =
                    new ArrayList<>(average.stream().map(Variable::value).toList());
            parts.set(Weights.ATOMS, parts.get(Weights.ATOMS).unitRows());
            stream.trainer()
                    .publish(
                            new Parameters(
                                    new Weights(parts),
                                    present().lambda(),
                                    present().scale()),
                            copy);
        });
    }

    /** The average as one vector. */
    INDArray average() {
        return new Weights(average.stream().map(Variable::value).toList()).flat();
    }

    void restore(LayerStream.State state, INDArray snapshot, INDArray savedAverage) {
        stream.restore(state, snapshot);
        List<Matrix> parts = present().weights().readLike(savedAverage, 0).parts();
        IntStream.range(0, parts.size()).forEach(part -> average.get(part).set(parts.get(part)));
    }

    private void follow(double share) {
        List<Matrix> parts = present().weights().parts();
        runtime.kernels()
                .memory()
                .run(() -> IntStream.range(0, parts.size())
                        .forEach(part -> average.get(part)
                                .set(average.get(part).value().scaled(1 - share).plus(share, parts.get(part)))));
    }

    private Parameters present() {
        return stream.trainer().state().parameters();
    }

    private int steps() {
        return stream.trainer().state().counts().steps();
    }
}
