package org.psd4j.internal.layer;

import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.internal.geometry.Geometry;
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
        return cut(inputs, window(inputs), batch);
    }

    /** Offers a reservoir every sample of some inputs, a few inputs at a time. */
    public void offer(INDArray inputs, Reservoir<byte[]> reservoir, Supplier<String> batch) {
        Window window = window(inputs);
        Kernels kernels = layer.kernels();
        int chunk = kernels.chunks().size((long) window.image().grid().cells() * window.patchSize());
        for (long from = 0; from < inputs.size(0); from += chunk) {
            INDArray some = inputs.get(NDArrayIndex.interval(from, Math.min(inputs.size(0), from + chunk)));
            kernels.memory().run(() -> {
                Rows samples = cut(some, window, batch);
                reservoir.offer(samples.rows(), chosen -> RowBytes.pack(samples.select(chosen)));
            });
        }
    }

    /** Returns one step's samples under DL4J's own {@code pretrain}: all whole inputs, or else a random few. */
    Matrix draw(INDArray inputs, Supplier<String> batch) {
        Rows all = all(inputs, batch);
        Geometry geometry = layer.spec().geometry();
        if (geometry.codesWholeInputs()) {
            return all.dense();
        }
        SplittableRandom random =
                Draws.at(layer.conf().getSeed(), layer.getIndex(), layer.conf().getIterationCount());
        return all.select(random.ints(geometry.samplesPerStep(), 0, all.rows()).toArray());
    }

    private Window window(INDArray inputs) {
        Geometry geometry = layer.spec().geometry();
        return geometry.trainingSamples(geometry.windowOver(inputs).image());
    }

    private Rows cut(INDArray inputs, Window window, Supplier<String> batch) {
        Matrix values = layer.kernels().arrays().samples(inputs);
        if (!Double.isFinite(values.sum())) {
            throw new IllegalArgumentException(
                    "%s found NaN or infinity in %s. Its parameters are those from before that batch."
                            .formatted(layer.spec().label(), batch.get()));
        }
        return values.patches(window);
    }
}
