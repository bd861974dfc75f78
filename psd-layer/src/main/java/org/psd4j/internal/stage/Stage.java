package org.psd4j.internal.stage;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Chunks;
import org.psd4j.internal.kernel.FusedPredictor;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Regions;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Window;
import org.psd4j.internal.predictor.FilterBank;
import org.psd4j.internal.predictor.Predictor;
import org.psd4j.options.Rectifier;

/**
 * A layer's forward pass: predict, rectify, normalise contrast and pool. A batch goes through a chunk at a time, and
 * the backward pass computes each chunk's maps again, so full-size maps never exist for a whole batch.
 *
 * @param output the layout of the result
 */
public record Stage(
        FilterBank bank,
        Rectification rectifier,
        Window window,
        @Nullable ContrastNormalization normalization,
        @Nullable Regions pooling,
        Layout output)
        implements Pass {

    /** Fewer rows than this do not pay for a pass over the weights. */
    private static final int LEAST_ROWS = 96;

    /** Gradients are summed within this many groups and then across them, whatever the thread count. */
    private static final int GROUPS = 8;

    /** How many inputs are best coded at once, given the layout of one input's codes. */
    public static int chunkSize(Kernels kernels, Layout codes) {
        return Math.max(
                kernels.chunks().size(codes.size()),
                (LEAST_ROWS - 1) / codes.grid().cells() + 1);
    }

    @Override
    public void forward(INDArray input, INDArray result) {
        chunks().forEach(
                        (int) input.size(0),
                        chunkSize(),
                        (from, to) -> output.write(forward(rows(input, from, to)), result, from));
    }

    @Override
    public List<Matrix> backward(INDArray input, INDArray outputGradient, INDArray inputGradient) {
        int samples = (int) input.size(0);
        int chunk = chunkSize();
        int group = Math.max(Math.min(chunk, LEAST_ROWS), (samples + GROUPS - 1) / GROUPS);
        Chunks.ChunkFunction<List<Matrix>> ofGroup = (start, end) -> sum(chunks().map(
                        end - start,
                        chunk,
                        (from, to) -> backward(input, outputGradient, inputGradient, start + from, start + to)));
        return sum(chunks().map(samples, group, ofGroup));
    }

    @Override
    public void finish(INDArray codes, INDArray result) {
        chunks().forEach(
                        (int) codes.size(0),
                        chunkSize(),
                        (from, to) -> output.write(
                                finish(rectifier.forward(codeLayout().read(bank.kernels(), codes, from, to))),
                                result,
                                from));
    }

    private Matrix forward(Rows rows) {
        Optional<FusedPredictor> fused = bank.fused(rectifier.kind() == Rectifier.ABS);
        if (fused.isEmpty() || !rectifier.fuses()) {
            return finish(rectifier.forward(bank.predict(rows).dense()));
        }
        return pooling != null && normalization == null
                ? bank.seen(rows).activatePooled(fused.get(), pooling)
                : finish(bank.seen(rows).activate(fused.get()));
    }

    private Matrix finish(Matrix rectified) {
        return pooling == null ? normalized(rectified) : normalized(rectified).pooled(pooling);
    }

    private List<Matrix> backward(INDArray input, INDArray outputGradient, INDArray inputGradient, int from, int to) {
        Predictor.Trace trace = bank.trace(rows(input, from, to));
        Matrix codes = trace.codes().dense();
        Matrix gradient = output.read(bank.kernels(), outputGradient, from, to);
        if (pooling != null || normalization != null) {
            Matrix rectified = rectifier.forward(codes);
            if (pooling != null) {
                gradient = normalized(rectified).unpooled(pooling, gradient);
            }
            if (normalization != null) {
                gradient = normalization.backward(rectified, window.output(), gradient);
            }
        }
        Predictor.Backward backward = trace.backward(trace.codes().pick(rectifier.backward(codes, gradient)));
        Matrix samples = backward.inputs().get().overlapAdd(window);
        samples.writeTo(inputGradient, (long) from * samples.columns());
        return bank.gradient(backward).stream()
                .map(part -> part.dense().detached())
                .toList();
    }

    private Matrix normalized(Matrix maps) {
        return normalization == null ? maps : normalization.forward(maps, window.output());
    }

    private Rows rows(INDArray input, int from, int to) {
        return bank.kernels().arrays().patches(input, from, to, window);
    }

    private Layout codeLayout() {
        return output.resized(bank.units(), window.output());
    }

    private int chunkSize() {
        return chunkSize(bank.kernels(), codeLayout());
    }

    private Chunks chunks() {
        return bank.kernels().chunks();
    }

    static List<Matrix> sum(List<List<Matrix>> gradients) {
        return IntStream.range(0, gradients.get(0).size())
                .mapToObj(part -> gradients.stream()
                        .map(gradient -> gradient.get(part))
                        .reduce(Matrix::plus)
                        .orElseThrow()
                        .detached())
                .toList();
    }
}
