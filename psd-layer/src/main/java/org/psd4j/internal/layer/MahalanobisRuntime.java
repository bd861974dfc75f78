package org.psd4j.internal.layer;

import java.util.Arrays;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.FeedForwardLayer;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.BaseLayer;
import org.deeplearning4j.nn.workspace.ArrayType;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;

/** Runs a {@code MahalanobisLayer}. */
public final class MahalanobisRuntime extends BaseLayer<FeedForwardLayer> {
    private static final long serialVersionUID = 1;

    private final int[] rows;
    private final int[] columns;
    private final int height;
    private final int width;

    /** The height and width are those of the input, in cells. */
    public MahalanobisRuntime(NeuralNetConfiguration conf, DataType dataType, int[] rows, int[] columns) {
        super(conf, dataType);
        this.rows = rows;
        this.columns = columns;
        height = cells(rows);
        width = cells(columns);
    }

    @Override
    public INDArray activate(boolean training, LayerWorkspaceMgr workspaces) {
        assertInputSet(false);
        int images = Math.toIntExact(input.size(0));
        long[] expected = {images, layerConf().getNIn(), height, width};
        if (!Arrays.equals(input.shape(), expected)) {
            throw new IllegalArgumentException("MahalanobisLayer \"%s\" expects %s but got %s."
                    .formatted(layerConf().getLayerName(), Arrays.toString(expected), Arrays.toString(input.shape())));
        }
        Kernels kernels = Kernels.forType(dataType);
        double[][] distances = distances(kernels, images);
        double[] maps = new double[images * rows.length * columns.length];
        int filled = 0;
        for (int image = 0; image < images; image++) {
            for (int row : rows) {
                for (int column : columns) {
                    maps[filled++] = distances[row * width + column][image];
                }
            }
        }
        long[] shape = {images, 1, rows.length, columns.length};
        INDArray output = workspaces.createUninitialized(ArrayType.ACTIVATIONS, dataType, shape, 'c');
        kernels.memory().run(() -> kernels.row(maps).writeTo(output, 0));
        return output;
    }

    /** Returns [cells, images]. */
    private double[][] distances(Kernels kernels, int images) {
        int channels = Math.toIntExact(layerConf().getNIn());
        int cells = height * width;
        // DL4J stores W by columns, so its transpose is contiguous, with a row for each whitened value.
        INDArray whitenings = kernels.arrays().contiguous(getParam("W").transpose());
        INDArray shifts = kernels.arrays().contiguous(getParam("b"));
        Matrix byCell = kernels.memory()
                .scoped(() -> kernels.arrays()
                        .samples(input)
                        .reshaped(images * channels, cells)
                        .transposed()
                        .detached());
        double[][] distances = new double[cells][];
        kernels.chunks().forEach(cells, kernels.chunks().size((long) channels * (channels + images)), (from, to) -> {
            for (int cell = from; cell < to; cell++) {
                long first = (long) cell * channels;
                Matrix white = byCell.rowRange(cell, cell + 1)
                        .reshaped(images, channels)
                        .timesTransposed(kernels.arrays().read(whitenings, first * channels, channels, channels))
                        .plusRow(kernels.arrays().read(shifts, first, 1, channels));
                distances[cell] = white.rowDots(white);
            }
        });
        return distances;
    }

    @Override
    public Pair<Gradient, INDArray> backpropGradient(INDArray epsilon, LayerWorkspaceMgr workspaces) {
        throw new UnsupportedOperationException(
                "MahalanobisLayer holds statistics of healthy images, and cannot be trained by gradients.");
    }

    @Override
    public boolean isPretrainLayer() {
        return false;
    }

    /** Returns how many cells lie along an axis of the input, given those that the map shows. */
    public static int cells(int[] shown) {
        return Arrays.stream(shown).max().orElseThrow() + 1;
    }
}
