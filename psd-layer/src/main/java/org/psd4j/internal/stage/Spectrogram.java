package org.psd4j.internal.stage;

import java.util.Arrays;
import java.util.List;
import org.apache.commons.math3.transform.DftNormalization;
import org.apache.commons.math3.transform.FastFourierTransformer;
import org.apache.commons.math3.transform.TransformType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;

/**
 * The log power of a signal in triangular bands, over Hann-windowed frames. Each channel gives all the bands.
 *
 * @param corners in cycles a step. Band i rises from corner i to corner i + 1, and falls to corner i + 2
 */
public record Spectrogram(int frame, int hop, List<Double> corners) implements Transform {

    /** Added to each power before the logarithm. White noise of unit variance has a power of 1. */
    public static final double FLOOR = 1e-5;

    public int bands() {
        return corners.size() - 2;
    }

    /** Only whole frames count. */
    public int frames(long steps) {
        return steps < frame ? 0 : Math.toIntExact((steps - frame) / hop + 1);
    }

    /** A frame is padded with zeros to this power of two. */
    public int transformLength() {
        return Integer.highestOneBit(2 * frame - 1);
    }

    /** The Hann window, at unit length. */
    public double[] window() {
        return Vectors.generate(frame, at -> (1 - StrictMath.cos(2 * Math.PI * at / frame)) / Math.sqrt(1.5 * frame));
    }

    /** By band and frequency. Each band's sum to 1, and a triangle is widened until it holds a frequency. */
    public double[][] weights() {
        int length = transformLength();
        double[][] weights = new double[bands()][];
        Arrays.setAll(weights, band -> {
            double peak = corners.get(band + 1) * length;
            double rise = Math.max(1, peak - corners.get(band) * length);
            double fall = Math.max(1, corners.get(band + 2) * length - peak);
            double[] heights = Vectors.generate(
                    length / 2 + 1, bin -> Math.max(0, 1 - (bin < peak ? (peak - bin) / rise : (bin - peak) / fall)));
            double sum = Vectors.sum(heights);
            return Vectors.map(heights, height -> height / sum);
        });
        return weights;
    }

    @Override
    public Matrix forward(Matrix maps, Grid grid) {
        Analysis analysis = new Analysis(maps, grid.width());
        double[] logs = new double[analysis.count * bands()];
        for (int index = 0; index < analysis.count; index++) {
            double[] powers = analysis.powers(analysis.spectrum(index));
            System.arraycopy(Vectors.map(powers, StrictMath::log), 0, logs, index * bands(), bands());
        }
        return maps.kernels().matrix(logs, analysis.count / maps.columns(), maps.columns() * bands());
    }

    @Override
    public Matrix backward(Matrix maps, Grid grid, Matrix gradient) {
        Analysis analysis = new Analysis(maps, grid.width());
        double[] onLogs = gradient.toDoubles();
        double[] result = new double[analysis.values.length];
        for (int index = 0; index < analysis.count; index++) {
            double[][] spectrum = analysis.spectrum(index);
            double[] powers = analysis.powers(spectrum);
            double[] onBins = new double[transformLength()];
            for (int band = 0; band < powers.length; band++) {
                double[] weights = analysis.weights[band];
                Vectors.addScaled(onBins, onLogs[index * powers.length + band] / powers[band], weights, weights.length);
            }
            for (double[] part : spectrum) {
                Arrays.setAll(part, bin -> 2 * part.length * onBins[bin] * part[bin]);
            }
            FastFourierTransformer.transformInPlace(spectrum, DftNormalization.STANDARD, TransformType.INVERSE);
            for (int step = 0; step < frame; step++) {
                result[analysis.place(index, step)] += analysis.window[step] * spectrum[0][step];
            }
        }
        return maps.kernels().matrix(result, maps.rows(), maps.columns());
    }

    /** The frames of a batch, numbered by series, time and channel. */
    private final class Analysis {

        final double[] window = window();
        final double[][] weights = weights();
        final double[] values;
        final int count;
        private final int steps;
        private final int channels;

        Analysis(Matrix maps, int steps) {
            this.steps = steps;
            values = maps.toDoubles();
            channels = maps.columns();
            count = maps.rows() / steps * frames(steps) * channels;
        }

        int place(int index, int step) {
            int row = index / channels;
            return (row / frames(steps) * steps + row % frames(steps) * hop + step) * channels + index % channels;
        }

        /** The real parts, and then the imaginary ones. */
        double[][] spectrum(int index) {
            double[][] parts = new double[2][transformLength()];
            int start = place(index, 0);
            for (int step = 0; step < frame; step++) {
                parts[0][step] = window[step] * values[start + step * channels];
            }
            FastFourierTransformer.transformInPlace(parts, DftNormalization.STANDARD, TransformType.FORWARD);
            return parts;
        }

        double[] powers(double[][] spectrum) {
            double[] bins = Vectors.generate(
                    weights[0].length,
                    bin -> spectrum[0][bin] * spectrum[0][bin] + spectrum[1][bin] * spectrum[1][bin]);
            return Vectors.generate(weights.length, band -> Vectors.dot(weights[band], bins) + FLOOR);
        }
    }

    /** A frame counts if all of its steps do. */
    @Override
    public INDArray mask(INDArray mask) {
        double[][] flags = mask.toDoubleMatrix();
        Arrays.setAll(
                flags,
                series -> Vectors.generate(
                        frames(flags[series].length),
                        at -> Arrays.stream(flags[series], at * hop, at * hop + frame)
                                .min()
                                .orElseThrow()));
        return Nd4j.createFromArray(flags).castTo(mask.dataType());
    }
}
