package org.psd4j.internal.stage;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;

/**
 * Local contrast normalisation across all maps (Jarrett, Kavukcuoglu, Ranzato and LeCun, 2009): subtract the
 * Gaussian-weighted mean, then divide by the larger of the local deviation and its mean over the image.
 *
 * @param size the side of the Gaussian window
 */
public record ContrastNormalization(int size) implements Transform {
    /** Contrast this small beside the mean is rounding, which must not be amplified. */
    private static final double FLAT = 1e-6;

    public ContrastNormalization {
        if (size < 3 || size % 2 == 0) {
            throw new IllegalArgumentException("The contrast window must be odd and at least 3, but got " + size + ".");
        }
    }

    @Override
    public Matrix forward(Matrix maps, Grid grid) {
        Contrast contrast = measure(maps, grid, new GaussianBlur(size, grid));
        return contrast.centred().scaleRows(contrast.divisors().inverses());
    }

    /** Grey pixels are taken as they lie. As maps of one column, each would be padded to whole vectors. */
    @Override
    public void forward(Kernels kernels, Layout in, INDArray batch, int from, int to, Layout out, INDArray result) {
        if (in.channels() > 1) {
            Transform.super.forward(kernels, in, batch, from, to, out, result);
            return;
        }
        GaussianBlur blur = new GaussianBlur(size, in.grid());
        Matrix images = kernels.arrays().samples(batch, from, to);
        double[] shift = shift(images.toDoubles(), 1, blur);
        Matrix centred = images.plus(kernels.matrix(shift, to - from, in.size()));
        Divisors divisors = divisors(centred.multiplied(centred).toDoubles(), shift, 1, in.size(), blur);
        centred.multiplied(kernels.matrix(divisors.inverses(), to - from, in.size()))
                .writeTo(result, (long) from * in.size());
    }

    @Override
    public Matrix backward(Matrix maps, Grid grid, Matrix gradient) {
        GaussianBlur blur = new GaussianBlur(size, grid);
        Contrast contrast = measure(maps, grid, blur);
        double[] spread =
                blur.adjoint(varianceGradient(contrast.divisors(), gradient.rowDots(contrast.centred()), grid.cells()));
        Matrix centredGradient = gradient.scaleRows(contrast.divisors().inverses())
                .plus(2.0 / maps.columns(), contrast.centred().scaleRows(spread));
        return centredGradient.shiftRows(
                Vectors.map(blur.adjoint(centredGradient.rowSums()), sum -> -sum / maps.columns()));
    }

    /** The maps less their local mean, and what divides them. */
    private record Contrast(Matrix centred, Divisors divisors) {}

    /** Each position's deviation, each image's floor under it, and one over the larger of the two. */
    private record Divisors(double[] deviation, double[] floors, double[] inverses) {}

    private static Contrast measure(Matrix maps, Grid grid, GaussianBlur blur) {
        double[] shift = shift(maps.rowSums(), maps.columns(), blur);
        Matrix centred = maps.shiftRows(shift);
        return new Contrast(centred, divisors(centred.rowDots(centred), shift, maps.columns(), grid.cells(), blur));
    }

    /** Minus the local mean, from each position's sum over the channels. */
    private static double[] shift(double[] sums, int channels, GaussianBlur blur) {
        double[] shift = blur.apply(sums);
        for (int at = 0; at < shift.length; at++) {
            shift[at] /= -channels;
        }
        return shift;
    }

    private static Divisors divisors(double[] squares, double[] shift, int channels, int cells, GaussianBlur blur) {
        double[] deviation = blur.apply(squares);
        for (int at = 0; at < deviation.length; at++) {
            deviation[at] = Math.sqrt(deviation[at] / channels);
        }
        double[] floors = new double[deviation.length / cells];
        double[] inverse = new double[deviation.length];
        for (int image = 0, start = 0; image < floors.length; image++, start += cells) {
            double floor = Vectors.sum(deviation, start, start + cells) / cells;
            floors[image] = floor;
            if (floor > FLAT * Math.abs(Vectors.sum(shift, start, start + cells)) / cells) {
                for (int at = start; at < start + cells; at++) {
                    inverse[at] = 1 / Math.max(deviation[at], floor);
                }
            }
        }
        return new Divisors(deviation, floors, inverse);
    }

    /** A position under the floor was divided by the mean of all deviations, so all of them share its gradient. */
    private static double[] varianceGradient(Divisors divisors, double[] alignment, int cells) {
        double[] deviation = divisors.deviation();
        double[] inverse = divisors.inverses();
        double[] gradient = Vectors.generate(alignment.length, at -> -alignment[at] * inverse[at] * inverse[at]);
        for (int image = 0, start = 0; start < gradient.length; image++, start += cells) {
            double shared = 0;
            for (int at = start; at < start + cells; at++) {
                if (deviation[at] <= divisors.floors()[image]) {
                    shared += gradient[at] / cells;
                    gradient[at] = 0;
                }
            }
            for (int at = start; at < start + cells; at++) {
                gradient[at] = deviation[at] > 0 ? (gradient[at] + shared) / (2 * deviation[at]) : 0;
            }
        }
        return gradient;
    }
}
