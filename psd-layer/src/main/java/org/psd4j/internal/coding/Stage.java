package org.psd4j.internal.coding;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Elementwise;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Predictor;
import org.psd4j.internal.kernel.Regions;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Window;
import org.psd4j.options.Rectifier;

/**
 * A layer's forward pass: predict, rectify, and for images normalise contrast and pool. A batch goes through a chunk at
 * a time, and the backward pass computes each chunk's maps again, so full-size maps never exist for a whole batch.
 *
 * @param window absent for a dense layer
 * @param output the layout of the result
 */
public record Stage(
        FilterBank bank,
        Rectifier rectifier,
        @Nullable Window window,
        @Nullable ContrastNormalization normalization,
        @Nullable Regions pooling,
        Layout output) {

    /** Fewer rows than this do not pay for a pass over the weights. */
    private static final int LEAST_ROWS = 96;
    /** Gradients are summed within this many groups and then across them, whatever the thread count. */
    private static final int GROUPS = 8;

    /** Fills {@code result} from {@code input}, both contiguous. */
    public void forward(INDArray input, INDArray result) {
        kernels()
                .forEachChunk(
                        (int) input.size(0),
                        chunkSize(),
                        (from, to) -> output.write(forward(rows(input, from, to)), result, from));
    }

    /** Fills {@code inputGradient}, and returns the gradient for the weights, summed over the batch. */
    public PredictorWeights backward(INDArray input, INDArray outputGradient, INDArray inputGradient) {
        int samples = (int) input.size(0);
        int chunk = chunkSize();
        int group = Math.max(Math.min(chunk, LEAST_ROWS), (samples + GROUPS - 1) / GROUPS);
        return sum(kernels()
                .mapChunks(
                        samples,
                        group,
                        (start, end) -> sum(kernels()
                                .mapChunks(
                                        end - start,
                                        chunk,
                                        (from, to) -> backward(
                                                input, outputGradient, inputGradient, start + from, start + to)))));
    }

    /** Fills {@code result} from codes that came from somewhere other than the predictor. */
    public void finish(INDArray codes, INDArray result) {
        Layout layout = new Layout(bank.units(), grid(), output.channelsFirst());
        kernels()
                .forEachChunk(
                        (int) codes.size(0),
                        chunkSize(),
                        (from, to) ->
                                output.write(finish(rectified(layout.read(kernels(), codes, from, to))), result, from));
    }

    private Matrix forward(Rows rows) {
        Predictor predictor = bank.predictor();
        if (rectifier == Rectifier.SPLIT) {
            return finish(rectified(rows.predict(predictor, false)));
        }
        boolean absolute = rectifier == Rectifier.ABS;
        return pooling != null && normalization == null
                ? rows.predictPooled(predictor, absolute, pooling)
                : finish(rows.predict(predictor, absolute));
    }

    private Matrix finish(Matrix rectified) {
        return pooling == null ? normalized(rectified) : normalized(rectified).pooled(pooling);
    }

    private PredictorWeights backward(
            INDArray input, INDArray outputGradient, INDArray inputGradient, int from, int to) {
        FilterBank.Trace trace = bank.trace(rows(input, from, to));
        Matrix gradient = output.read(kernels(), outputGradient, from, to);
        if (pooling != null || normalization != null) {
            Matrix rectified = rectified(trace.codes());
            if (pooling != null) {
                gradient = normalized(rectified).unpooled(pooling, gradient);
            }
            if (normalization != null) {
                gradient = normalization.backward(rectified, grid(), gradient);
            }
        }
        FilterBank.Backward backward = trace.backward(unrectified(trace.codes(), gradient));
        Matrix rows = backward.inputs().get();
        Matrix samples = window == null ? rows : rows.overlapped(window);
        samples.writeTo(inputGradient, (long) from * samples.columns());
        return backward.weights().detached();
    }

    private Matrix rectified(Matrix codes) {
        return switch (rectifier) {
            case NONE -> codes;
            case ABS -> codes.map(Elementwise.ABS);
            case SPLIT -> codes.beside(codes.scaled(-1)).map(Elementwise.POSITIVE_PART);
        };
    }

    private Matrix unrectified(Matrix codes, Matrix gradient) {
        return switch (rectifier) {
            case NONE -> gradient;
            case ABS -> gradient.multiplied(codes.map(Elementwise.SIGN));
            case SPLIT -> {
                Matrix live = gradient.multiplied(rectified(codes).map(Elementwise.SIGN));
                yield live.columnRange(0, bank.units()).minus(live.columnRange(bank.units(), live.columns()));
            }
        };
    }

    private Matrix normalized(Matrix maps) {
        return normalization == null ? maps : normalization.forward(maps, grid());
    }

    private Rows rows(INDArray input, int from, int to) {
        return window == null
                ? kernels().borrow(input, from, to)
                : kernels().samples(input, from, to).patches(window);
    }

    private Grid grid() {
        return window == null ? Grid.POINT : window.output();
    }

    private int chunkSize() {
        int cells = grid().cells();
        return Math.max(kernels().chunkSize((long) cells * bank.units()), (LEAST_ROWS + cells - 1) / cells);
    }

    private Kernels kernels() {
        return bank.predictor().weights().kernels();
    }

    private static PredictorWeights sum(List<PredictorWeights> parts) {
        return parts.stream()
                .reduce((total, part) -> total.plus(1, part))
                .orElseThrow()
                .detached();
    }
}
