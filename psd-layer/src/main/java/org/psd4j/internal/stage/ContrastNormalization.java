package org.psd4j.internal.stage;

import org.psd4j.internal.kernel.Grid;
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
        return contrast.centred().scaleRows(contrast.inverseDivisor());
    }

    @Override
    public Matrix backward(Matrix maps, Grid grid, Matrix gradient) {
        GaussianBlur blur = new GaussianBlur(size, grid);
        Contrast contrast = measure(maps, grid, blur);
        double[] spread = blur.adjoint(varianceGradient(contrast, gradient.rowDots(contrast.centred()), grid.cells()));
        Matrix centredGradient = gradient.scaleRows(contrast.inverseDivisor())
                .plus(2.0 / maps.columns(), contrast.centred().scaleRows(spread));
        return centredGradient.shiftRows(
                Vectors.map(blur.adjoint(centredGradient.rowSums()), sum -> -sum / maps.columns()));
    }

    /** The maps less their local mean; then each position's deviation, and each image's floor under it. */
    private record Contrast(Matrix centred, double[] deviation, double[] floors, double[] inverseDivisor) {}

    private static Contrast measure(Matrix maps, Grid grid, GaussianBlur blur) {
        int channels = maps.columns();
        int cells = grid.cells();
        double[] shift = blur.apply(maps.rowSums());
        for (int at = 0; at < shift.length; at++) {
            shift[at] /= -channels;
        }
        Matrix centred = maps.shiftRows(shift);
        double[] deviation = blur.apply(centred.rowDots(centred));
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
        return new Contrast(centred, deviation, floors, inverse);
    }

    /** A position under the floor was divided by the mean of all deviations, so all of them share its gradient. */
    private static double[] varianceGradient(Contrast contrast, double[] alignment, int cells) {
        double[] deviation = contrast.deviation();
        double[] inverse = contrast.inverseDivisor();
        double[] gradient = Vectors.generate(alignment.length, at -> -alignment[at] * inverse[at] * inverse[at]);
        for (int image = 0, start = 0; start < gradient.length; image++, start += cells) {
            double shared = 0;
            for (int at = start; at < start + cells; at++) {
                if (deviation[at] <= contrast.floors()[image]) {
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
