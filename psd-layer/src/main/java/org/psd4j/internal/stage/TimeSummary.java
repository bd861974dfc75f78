package org.psd4j.internal.stage;

import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.geometry.SignalGeometry;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Window;
import org.psd4j.internal.predictor.FilterBank;
import org.psd4j.internal.predictor.Predictor;

/**
 * A forward pass that pools rectified codes over the whole of each signal. For each dilation it gives the share of
 * positions at which each output is above zero, then each output's mean, and then its maximum. A layer that ignores
 * the channels' means appends them. Sparse codes are pooled as they are, and never written out as maps.
 *
 * @param split whether each sign has an output, and not the absolute value
 * @param mask [batch, time], or null; the input is already zero where it is
 */
public record TimeSummary(
        FilterBank bank,
        SignalGeometry geometry,
        boolean split,
        @Nullable INDArray mask) implements Pass {
    private static final int STATISTICS = 3;

    /** The width of the summary, for this many rectified outputs. */
    public static int width(SignalGeometry geometry, int outputs) {
        int means = geometry.convolution().centred() ? geometry.convolution().channels() : 0;
        return Math.multiplyExact(STATISTICS * geometry.dilations().size(), outputs) + means;
    }

    @Override
    public void forward(INDArray input, INDArray result) {
        Layout layout = geometry.layoutOf(input.shape());
        List<Window> windows = geometry.trainingSamples(layout);
        kernels().chunks().forEach((int) input.size(0), chunkSize(layout), (from, to) -> {
            double[] summary = new double[(to - from) * width()];
            Matrix signals = kernels().arrays().samples(input, from, to);
            for (int index = 0; index < windows.size(); index++) {
                Window window = windows.get(index);
                double[] weights = weights(window, from, to);
                int offset = index * STATISTICS * outputs();
                kernels().memory().run(() -> pool(bank.predict(signals.patches(window)), weights, summary, offset));
            }
            if (geometry.convolution().centred()) {
                double[] values = signals.toDoubles();
                forEachValue(layout, from, to, (at, mean, weight) -> summary[mean] += weight * values[at]);
            }
            kernels().matrix(summary, to - from, width()).writeTo(result, (long) from * width());
        });
    }

    private void pool(Codes codes, double[] weights, double[] summary, int offset) {
        double[] values = codes.values().toDoubles();
        int held = codes.values().columns();
        int outputs = outputs();
        int negative = split ? bank.units() : 0;
        int width = width();
        int positions = weights.length / (summary.length / width);
        for (int row = 0; row < weights.length; row++) {
            int start = row / positions * width + offset;
            double weight = weights[row];
            for (int column = 0; weight > 0 && column < held; column++) {
                double value = values[row * held + column];
                if (value != 0) {
                    // The sign is unpredictable, so it is taken from its bit and not by a branch.
                    int at = start
                            + codes.unitAt(row, column)
                            + (negative & (int) (Double.doubleToRawLongBits(value) >> 63));
                    summary[at] += weight;
                    summary[at + outputs] += weight * Math.abs(value);
                    summary[at + 2 * outputs] = Math.max(summary[at + 2 * outputs], Math.abs(value));
                }
            }
        }
    }

    @Override
    public List<Matrix> backward(INDArray input, INDArray outputGradient, INDArray inputGradient) {
        Layout layout = geometry.layoutOf(input.shape());
        List<Window> windows = geometry.trainingSamples(layout);
        return Stage.sum(kernels().chunks().map((int) input.size(0), chunkSize(layout), (from, to) -> {
            double[] gradient =
                    kernels().arrays().samples(outputGradient, from, to).toDoubles();
            Matrix signals = kernels().arrays().samples(input, from, to);
            double[] throughMeans = new double[(to - from) * layout.size()];
            if (geometry.convolution().centred()) {
                forEachValue(layout, from, to, (at, mean, weight) -> throughMeans[at] = weight * gradient[mean]);
            }
            Matrix onSignals = kernels().matrix(throughMeans, to - from, layout.size());
            List<List<Matrix>> onParameters = new ArrayList<>();
            for (int index = 0; index < windows.size(); index++) {
                Window window = windows.get(index);
                Predictor.Trace trace = bank.trace(signals.patches(window));
                Predictor.Backward backward = trace.backward(
                        unpool(trace.codes(), weights(window, from, to), gradient, index * STATISTICS * outputs()));
                onSignals = onSignals.plus(backward.inputs().get().overlapAdd(window));
                onParameters.add(bank.gradient(backward).stream()
                        .map(part -> part.dense().detached())
                        .toList());
            }
            onSignals.writeTo(inputGradient, (long) from * layout.size());
            return Stage.sum(onParameters);
        }));
    }

    /** The share is flat wherever it has a slope. The first of equal maxima takes the gradient. */
    private Matrix unpool(Codes codes, double[] weights, double[] gradient, int offset) {
        double[] summary = new double[gradient.length];
        pool(codes, weights, summary, offset);
        double[] values = codes.values().toDoubles();
        double[] result = new double[values.length];
        int held = codes.values().columns();
        int positions = weights.length / (gradient.length / width());
        for (int place = 0; place < values.length; place++) {
            int row = place / held;
            int output = codes.unitAt(row, place % held) + (split && values[place] < 0 ? bank.units() : 0);
            int mean = row / positions * width() + offset + outputs() + output;
            int maximum = mean + outputs();
            double slope = weights[row] * gradient[mean];
            if (weights[row] > 0 && Math.abs(values[place]) == summary[maximum]) {
                slope += gradient[maximum];
                summary[maximum] = Double.NaN;
            }
            result[place] = Math.signum(values[place]) * slope;
        }
        return kernels().matrix(result, weights.length, held);
    }

    @Override
    public void finish(INDArray codes, INDArray result) {
        throw new IllegalStateException(
                geometry.convolution().label() + " pools over time, and gives features from its predictor only.");
    }

    /** Returns each position's weight in its signal's mean, which is zero where it is masked. */
    private double[] weights(Window window, int from, int to) {
        int positions = window.output().cells();
        double[] weights = new double[(to - from) * positions];
        int[] rows = mask == null
                ? IntStream.range(0, weights.length).toArray()
                : geometry.unmasked(window, mask.get(interval(from, to)));
        return averaging(rows, positions, weights);
    }

    private static double[] averaging(int[] rows, int positions, double[] weights) {
        int[] counts = new int[weights.length / positions];
        for (int row : rows) {
            counts[row / positions]++;
        }
        for (int row : rows) {
            weights[row] = 1.0 / counts[row / positions];
        }
        return weights;
    }

    private interface ValueConsumer {
        /** Takes a value's place in the chunk, the place of its channel's mean in the summary, and its weight there. */
        void accept(int at, int mean, double weight);
    }

    private void forEachValue(Layout layout, int from, int to, ValueConsumer consumer) {
        int steps = layout.grid().cells();
        int channels = layout.channels();
        double[] flags = mask == null
                ? null
                : mask.get(interval(from, to)).dup('c').data().asDouble();
        int[] rows = IntStream.range(0, (to - from) * steps)
                .filter(row -> flags == null || flags[row] != 0)
                .toArray();
        double[] weights = averaging(rows, steps, new double[(to - from) * steps]);
        for (int sample = 0; sample < to - from; sample++) {
            int means = (sample + 1) * width() - channels;
            for (int channel = 0; channel < channels; channel++) {
                for (int step = 0; step < steps; step++) {
                    int within = layout.channelsFirst() ? channel * steps + step : step * channels + channel;
                    consumer.accept(
                            sample * channels * steps + within, means + channel, weights[sample * steps + step]);
                }
            }
        }
    }

    private int chunkSize(Layout input) {
        return Stage.chunkSize(kernels(), input.resized(bank.units(), input.grid()));
    }

    private int outputs() {
        return (split ? 2 : 1) * bank.units();
    }

    private int width() {
        return width(geometry, outputs());
    }

    private Kernels kernels() {
        return bank.kernels();
    }
}
