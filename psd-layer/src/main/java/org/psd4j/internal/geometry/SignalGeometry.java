package org.psd4j.internal.geometry;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Window;
import org.psd4j.options.Pooling;

/**
 * Signals in either of DL4J's recurrent formats, which the kernels take as images of height 1.
 *
 * @param convolution that of the first dilation
 * @param overTime whether the codes of every dilation are pooled over the whole signal
 */
public record SignalGeometry(Convolution convolution, List<Integer> dilations, boolean overTime) implements Geometry {
    @Override
    public int rank() {
        return 3;
    }

    @Override
    public Layout layoutOf(long[] shape) {
        boolean channelsFirst = convolution.channelsFirst();
        int channels = Math.toIntExact(shape[channelsFirst ? 1 : 2]);
        return new Layout(channels, new Grid(1, Math.toIntExact(shape[channelsFirst ? 2 : 1])), channelsFirst);
    }

    @Override
    public long[] shapeOf(Layout layout, long samples) {
        return layout.channelsFirst()
                ? new long[] {samples, layout.channels(), layout.grid().width()}
                : new long[] {samples, layout.grid().width(), layout.channels()};
    }

    @Override
    public String describeShape(int channels) {
        return convolution.channelsFirst() ? "[batch, " + channels + ", time]" : "[batch, time, " + channels + "]";
    }

    @Override
    public long[] filterShape(int units) {
        return new long[] {units, convolution.channels(), taps(), 1};
    }

    @Override
    public int valuesPerMean() {
        return taps();
    }

    @Override
    public Window windowOver(INDArray input) {
        return trainingSamples(requireLayout(input.shape(), convolution.channels(), "Set nIn or use setInputType."))
                .get(0);
    }

    /** Returns a window for each dilation. */
    @Override
    public List<Window> trainingSamples(Layout input) {
        int steps = input.grid().width();
        return dilations.stream()
                .map(dilation -> {
                    Convolution dilated = convolution.dilated(new Grid(1, dilation));
                    boolean fits = dilated.uncheckedWindow(input).output().width() > 0;
                    // Padding would let a summary be made of a series that fills no filter, and it would mean nothing.
                    if (!fits || (overTime && steps < taps())) {
                        throw new IllegalArgumentException(
                                "A series of %d steps is shorter than the filters of %s, which need %d."
                                        .formatted(
                                                steps,
                                                convolution.label(),
                                                fits
                                                        ? taps()
                                                        : dilated.span().width()
                                                                - 2
                                                                        * dilated.padding()
                                                                                .width()));
                    }
                    return dilated.window(input);
                })
                .toList();
    }

    @Override
    public boolean masksPositions() {
        return true;
    }

    @Override
    public Optional<SignalGeometry> pooledOverTime() {
        return overTime ? Optional.of(this) : Optional.empty();
    }

    @Override
    public INDArray hide(INDArray values, @Nullable INDArray mask) {
        if (mask == null) {
            return values;
        }
        long steps = layoutOf(values.shape()).grid().width();
        if (!Arrays.equals(mask.shape(), new long[] {values.size(0), steps})) {
            throw new IllegalArgumentException("%s needs a mask of [%d, %d] but got %s."
                    .formatted(convolution.label(), values.size(0), steps, Arrays.toString(mask.shape())));
        }
        // Multiplying by the mask would let a NaN through.
        INDArray hidden = values.dup('c');
        double[][] flags = mask.toDoubleMatrix();
        for (int series = 0; series < flags.length; series++) {
            for (int from = firstStep(flags[series], 0, false); from < steps; ) {
                int to = firstStep(flags[series], from, true);
                stretch(hidden, series, from, to).assign(0);
                from = firstStep(flags[series], to, false);
            }
        }
        return hidden;
    }

    @Override
    public INDArray onGrid(INDArray values, @Nullable INDArray mask, @Nullable Pooling pooling, boolean back) {
        int period = convolution.stride().width() * (pooling == null ? 1 : pooling.horizontalStride());
        if (mask == null || mask.rank() != 2 || period == 1) {
            return values;
        }
        INDArray moved = values.dup('c');
        double[][] flags = mask.toDoubleMatrix();
        for (int series = 0; series < flags.length; series++) {
            int steps = flags[series].length;
            int shift = firstStep(flags[series], 0, true) % steps % period;
            if (shift > 0) {
                stretch(moved, series, 0, steps).assign(0);
                int to = back ? shift : 0;
                int from = shift - to;
                stretch(moved, series, to, to + steps - shift)
                        .assign(stretch(values, series, from, from + steps - shift));
            }
        }
        return moved;
    }

    /** Returns the first step from this one on that is shown, or that is masked; or the length if there is none. */
    private static int firstStep(double[] flags, int from, boolean shown) {
        return IntStream.range(from, flags.length)
                .filter(step -> (flags[step] != 0) == shown)
                .findFirst()
                .orElse(flags.length);
    }

    /** Returns a view of some steps of one series, or of its mask. */
    private INDArray stretch(INDArray batch, int series, int from, int to) {
        INDArrayIndex one = NDArrayIndex.interval(series, series + 1);
        INDArrayIndex steps = NDArrayIndex.interval(from, to);
        return batch.rank() == 3 && convolution.channelsFirst()
                ? batch.get(one, NDArrayIndex.all(), steps)
                : batch.get(one, steps);
    }

    /**
     * A position counts if the signal, cut to its unmasked steps, would have it too. DL4J's own convolution also counts
     * those that only touch the signal, so that its result depends on how much padding a batch has.
     */
    @Override
    public int[] unmasked(Window window, INDArray mask) {
        int steps = window.image().grid().width();
        int positions = window.output().width();
        int reach =
                switch (convolution.mode()) {
                    case SAME, CAUSAL -> 0;
                    case TRUNCATE, STRICT ->
                        Window.span(window.kernel(), window.dilation()).width()
                                - 1
                                - 2 * window.padding().width();
                };
        double[] flags = mask.dup('c').data().asDouble();
        return IntStream.range(0, (int) mask.size(0) * positions)
                .filter(row -> {
                    int start = row % positions * window.stride().width();
                    int last = Math.max(0, Math.min(steps - 1, start + reach));
                    return IntStream.rangeClosed(Math.min(start, last), last)
                            .allMatch(step -> flags[row / positions * steps + step] != 0);
                })
                .toArray();
    }

    @Override
    public @Nullable INDArray outputMask(INDArray mask, @Nullable Pooling pooling) {
        if (overTime) {
            return null;
        }
        if (mask.rank() != 2) {
            throw new IllegalArgumentException("%s needs a mask of [batch, time] but got %s."
                    .formatted(convolution.label(), Arrays.toString(mask.shape())));
        }
        Window window = trainingSamples(new Layout(convolution.channels(), new Grid(1, (int) mask.size(1)), true))
                .get(0);
        int positions = window.output().width();
        boolean[] counts = new boolean[(int) mask.size(0) * positions];
        Arrays.stream(unmasked(window, mask)).forEach(row -> counts[row] = true);
        int size = pooling == null ? 1 : pooling.width();
        int stride = pooling == null ? 1 : pooling.horizontalStride();
        double[][] pooled = new double[(int) mask.size(0)][Math.max(0, positions - size) / stride + 1];
        for (int sample = 0; sample < pooled.length; sample++) {
            for (int cell = 0; cell < pooled[sample].length; cell++) {
                int start = sample * positions + cell * stride;
                boolean whole = size <= positions
                        && IntStream.range(start, start + size).allMatch(row -> counts[row]);
                pooled[sample][cell] = whole ? 1 : 0;
            }
        }
        return Nd4j.createFromArray(pooled).castTo(mask.dataType());
    }

    private int taps() {
        return convolution.kernel().width();
    }
}
