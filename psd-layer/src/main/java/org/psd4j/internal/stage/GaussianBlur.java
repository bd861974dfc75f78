package org.psd4j.internal.stage;

import java.util.Arrays;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Vectors;

/** A Gaussian-weighted local mean that keeps the image's size, rescaling its weights where they leave the image. */
final class GaussianBlur {
    private final Grid grid;
    private final double[] taps;
    private final double[] coverage;

    /** For an odd {@code size}; the window reaches two deviations from its centre. */
    GaussianBlur(int size, Grid grid) {
        this.grid = grid;
        int radius = size / 2;
        taps = Vectors.generate(size, tap -> StrictMath.exp(-2 * Math.pow((tap - radius) / (double) radius, 2)));
        double[] down = coverage(grid.height());
        double[] across = coverage(grid.width());
        coverage = new double[grid.cells()];
        for (int y = 0; y < down.length; y++) {
            for (int x = 0; x < across.length; x++) {
                coverage[y * across.length + x] = 1 / (down[y] * across[x]);
            }
        }
    }

    /** Blurs one or more images that lie one after another. */
    double[] apply(double[] images) {
        return rescaled(convolve(images));
    }

    double[] adjoint(double[] images) {
        return convolve(rescaled(images.clone()));
    }

    private double[] coverage(int length) {
        int radius = taps.length / 2;
        return Vectors.generate(
                length, at -> Vectors.sum(taps, Math.max(0, radius - at), Math.min(taps.length, radius + length - at)));
    }

    private double[] rescaled(double[] images) {
        for (int start = 0; start < images.length; start += coverage.length) {
            for (int cell = 0; cell < coverage.length; cell++) {
                images[start + cell] *= coverage[cell];
            }
        }
        return images;
    }

    /** Works on whole lines at equal indices, the only loops that Java 17 vectorises by itself. */
    private double[] convolve(double[] images) {
        int width = grid.width();
        int radius = taps.length / 2;
        double[] result = new double[images.length];
        double[][] lines = new double[grid.height()][width];
        double[] padded = new double[width + 2 * radius];
        double[] shifted = new double[width];
        for (int start = 0; start < images.length; start += grid.cells()) {
            for (int y = 0; y < lines.length; y++) {
                System.arraycopy(images, start + y * width, padded, radius, width);
                Arrays.fill(lines[y], 0);
                for (int tap = 0; tap < taps.length; tap++) {
                    System.arraycopy(padded, tap, shifted, 0, width);
                    Vectors.addScaled(lines[y], taps[tap], shifted);
                }
            }
            for (int y = 0; y < lines.length; y++) {
                Arrays.fill(shifted, 0);
                for (int other = Math.max(0, y - radius); other < Math.min(lines.length, y + radius + 1); other++) {
                    Vectors.addScaled(shifted, taps[other - y + radius], lines[other]);
                }
                System.arraycopy(shifted, 0, result, start + y * width, width);
            }
        }
        return result;
    }
}
