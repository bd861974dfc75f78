package org.psd4j.zoo.job;

import java.util.Arrays;
import org.apache.commons.math3.linear.Array2DRowRealMatrix;
import org.apache.commons.math3.linear.ArrayRealVector;
import org.apache.commons.math3.linear.CholeskyDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.RealVector;
import org.deeplearning4j.nn.api.Layer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.MahalanobisLayer;
import org.psd4j.spi.Workers;

/** Estimates a mean and a covariance for each cell of a stream of feature maps, for a {@link MahalanobisLayer}. */
final class CellGaussians {
    /** Each cell's covariance gains this share of the mean covariance of all cells. */
    private static final double SHARED = 0.05;

    /** It also gains as much as this many images would add, which matters when there are few. */
    private static final double SHARED_IMAGES = 2;

    /** No feature is taken to vary by less than this share of its size, however alike the healthy images are. */
    private static final double LEAST_VARIATION = 0.005;

    /** Stands in for the variance of a feature that is zero in every healthy image. */
    private static final double LEAST_VARIANCE = 1e-8;

    private static final int CELLS_PER_CHUNK = 64;

    private final Layer layer;
    private final int width;
    private final int cells;
    private final double[][] sums;

    /** For each cell, the lower triangle of the sum of its features' products. */
    private final double[][][] products;

    private int count;

    CellGaussians(Layer layer) {
        this.layer = layer;
        MahalanobisLayer settings = (MahalanobisLayer) layer.conf().getLayer();
        width = Math.toIntExact(settings.getNIn());
        cells = Math.toIntExact(settings.getNOut() / width);
        sums = new double[cells][width];
        products = new double[cells][width][];
        for (double[][] triangle : products) {
            Arrays.setAll(triangle, row -> new double[row + 1]);
        }
    }

    /** Adds a batch of [images, features, height, width]. */
    void add(INDArray maps) {
        int images = (int) maps.size(0);
        float[] values = maps.dup('c').data().asFloat();
        Workers.forEachChunk(cells, CELLS_PER_CHUNK, (from, to) -> {
            double[] features = new double[width];
            for (int cell = from; cell < to; cell++) {
                for (int image = 0; image < images; image++) {
                    for (int i = 0; i < width; i++) {
                        features[i] = values[(image * width + i) * cells + cell];
                        sums[cell][i] += features[i];
                        double[] row = products[cell][i];
                        for (int j = 0; j <= i; j++) {
                            row[j] += features[i] * features[j];
                        }
                    }
                }
            }
        });
        count += images;
    }

    /** Sets the layer's parameters, so that it gives squared Mahalanobis distances. */
    void store() {
        double[][] prior = prior();
        float[] whitenings = new float[cells * width * width];
        float[] shifts = new float[cells * width];
        Workers.forEachChunk(cells, CELLS_PER_CHUNK, (from, to) -> {
            for (int cell = from; cell < to; cell++) {
                RealMatrix root = root(cell, prior);
                // The whitening is the inverse of the root, which is found column by column.
                for (int j = 0; j < width; j++) {
                    RealVector column = new ArrayRealVector(width);
                    column.setEntry(j, 1);
                    MatrixUtils.solveLowerTriangularSystem(root, column);
                    for (int i = j; i < width; i++) {
                        whitenings[(cell * width + i) * width + j] = (float) column.getEntry(i);
                        shifts[cell * width + i] -= (float) (column.getEntry(i) * sums[cell][j] / count);
                    }
                }
            }
        });
        layer.getParam("W")
                .assign(Nd4j.createFromArray(whitenings).reshape(-1, width).transpose());
        layer.getParam("b")
                .assign(Nd4j.createFromArray(shifts).reshape(layer.getParam("b").shape()));
    }

    /**
     * Returns the distance that one of the added images would have had if it had been left out, given the one that it
     * has. This is the Sherman–Morrison formula, so no image needs to be held out.
     */
    double leftOut(double distance) {
        double growth = count / (count - 1.0);
        double weight = growth * (1 + sharing() / cells) / count;
        return growth * growth * distance / Math.max(1e-3, 1 - weight * distance);
    }

    /** Multiplies the layer's distances by a factor. */
    void scale(double factor) {
        layer.params().muli(Math.sqrt(factor));
    }

    private double sharing() {
        return SHARED + SHARED_IMAGES / count;
    }

    /** Returns the lower triangle of what is added to every cell's own covariance. */
    private double[][] prior() {
        double[][] prior = new double[width][width];
        for (int cell = 0; cell < cells; cell++) {
            for (int i = 0; i < width; i++) {
                for (int j = 0; j <= i; j++) {
                    prior[i][j] += sharing() * covariance(cell, i, j) / cells;
                }
                double meanSquare = products[cell][i][i] / count;
                prior[i][i] += (LEAST_VARIATION * LEAST_VARIATION * meanSquare + LEAST_VARIANCE) / cells;
            }
        }
        return prior;
    }

    private double covariance(int cell, int i, int j) {
        return (products[cell][i][j] - sums[cell][i] * sums[cell][j] / count) / count;
    }

    /** Returns the Cholesky factor of a cell's covariance. */
    private RealMatrix root(int cell, double[][] prior) {
        double[][] covariance = new double[width][width];
        for (int i = 0; i < width; i++) {
            for (int j = 0; j <= i; j++) {
                covariance[i][j] = covariance(cell, i, j) + prior[i][j];
                covariance[j][i] = covariance[i][j];
            }
        }
        return new CholeskyDecomposition(new Array2DRowRealMatrix(covariance, false)).getL();
    }
}
