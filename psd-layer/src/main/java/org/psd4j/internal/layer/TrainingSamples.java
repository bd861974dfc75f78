package org.psd4j.internal.layer;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.internal.geometry.Geometry;
import org.psd4j.internal.kernel.Gaps;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.RowBytes;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Window;
import org.psd4j.spi.Draws;
import org.psd4j.spi.Reservoir;

/** Cuts a layer's inputs into what pretraining learns from: the inputs themselves, their patches, or their crops. */
public record TrainingSamples(PsdRuntime layer) {
    /** Returns every sample of some inputs, having made sure that pretraining can use them. */
    public Rows all(INDArray inputs, Supplier<String> batch) {
        return all(inputs, null, batch);
    }

    public Rows all(INDArray inputs, @Nullable INDArray mask, Supplier<String> batch) {
        List<Window> windows = windows(inputs);
        Matrix values = checked(geometry().hide(inputs, mask), batch);
        if (!geometry().masksPositions()) {
            return values.patches(windows.get(0));
        }
        return layer.kernels()
                .stack(windows.stream()
                        .map(window -> mask == null
                                ? values.patches(window).dense()
                                : values.patches(window).select(geometry().unmasked(window, mask)))
                        .toList());
    }

    /** Offers a reservoir every sample that a mask leaves of some inputs, a few inputs at a time. */
    public void offer(INDArray inputs, @Nullable INDArray mask, Reservoir<byte[]> reservoir, Supplier<String> batch) {
        List<Window> windows = windows(inputs);
        INDArray visible = geometry().hide(inputs, mask);
        Kernels kernels = layer.kernels();
        int chunk = kernels.chunks()
                .size((long) windows.get(0).image().grid().cells()
                        * windows.get(0).patchSize());
        for (long from = 0; from < inputs.size(0); from += chunk) {
            INDArrayIndex some = NDArrayIndex.interval(from, Math.min(inputs.size(0), from + chunk));
            kernels.memory().run(() -> {
                Matrix values = checked(visible.get(some), batch);
                for (Window window : windows) {
                    Rows samples = values.patches(window);
                    int[] kept = mask == null ? null : geometry().unmasked(window, mask.get(some));
                    reservoir.offer(kept == null ? samples.rows() : kept.length, chosen -> {
                        int[] rows = kept == null
                                ? chosen
                                : Arrays.stream(chosen).map(row -> kept[row]).toArray();
                        return RowBytes.pack(samples.select(rows));
                    });
                }
            });
        }
    }

    /** Returns one step's samples under DL4J's own {@code pretrain}. */
    Matrix draw(INDArray inputs, Supplier<String> batch) {
        INDArray mask = layer.getMaskArray();
        Rows all = mask != null && layer.spec().marksGaps(mask)
                ? all(Gaps.marked(inputs, mask), batch)
                : all(inputs, mask, batch);
        return forStep(all, layer.conf().getIterationCount());
    }

    /** Returns the samples of the step with this number: all whole inputs, or else a random few. */
    public Matrix forStep(Rows all, int step) {
        if (geometry().codesWholeInputs()) {
            return all.dense();
        }
        SplittableRandom random = Draws.at(layer.conf().getSeed(), layer.getIndex(), step);
        return all.select(
                random.ints(geometry().samplesPerStep(), 0, all.rows()).toArray());
    }

    private Geometry geometry() {
        return layer.spec().geometry();
    }

    private List<Window> windows(INDArray inputs) {
        return geometry().trainingSamples(geometry().windowOver(inputs).image());
    }

    private Matrix checked(INDArray inputs, Supplier<String> batch) {
        Matrix values = layer.kernels().arrays().samples(inputs);
        if (!LayerSpec.isUsable(values, layer.spec().objective().gaps())) {
            throw new IllegalArgumentException(
                    "%s found NaN or infinity in %s. Its parameters are those from before that batch."
                            .formatted(layer.spec().label(), batch.get()));
        }
        return values;
    }
}
