package org.psd4j.internal.kernel;

import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * How one sample's maps lie in a flat array. In a {@link Matrix}, maps always have a row for each position and a column
 * for each channel; a dense sample is the case of one position.
 */
public record Layout(int channels, Grid grid, boolean channelsFirst) {

    public static Layout flat(int width) {
        return new Layout(width, Grid.POINT, false);
    }

    /** The layout of a batch of images. */
    public static Layout of(long[] shape, boolean channelsFirst) {
        int[] size = Arrays.stream(shape).mapToInt(Math::toIntExact).toArray();
        return channelsFirst
                ? new Layout(size[1], new Grid(size[2], size[3]), true)
                : new Layout(size[3], new Grid(size[1], size[2]), false);
    }

    /** Maps that lie as these do, with other sizes. */
    public Layout resized(int otherChannels, Grid otherGrid) {
        return new Layout(otherChannels, otherGrid, channelsFirst);
    }

    /** The number of values in one sample. */
    public int size() {
        return Math.multiplyExact(channels, grid.cells());
    }

    /** The rank-4 shape of a batch. */
    public long[] shape(long samples) {
        return channelsFirst
                ? new long[] {samples, channels, grid.height(), grid.width()}
                : new long[] {samples, grid.height(), grid.width(), channels};
    }

    /** Reads samples {@code from} to {@code to} of a contiguous array as maps. */
    public Matrix read(Kernels kernels, INDArray array, int from, int to) {
        int samples = to - from;
        long offset = (long) from * size();
        return channelsFirst
                ? kernels.arrays()
                        .read(array, offset, samples * channels, grid.cells())
                        .transposed(samples)
                : kernels.arrays().read(array, offset, samples * grid.cells(), channels);
    }

    /** Writes maps into a contiguous array, starting at sample {@code from}. */
    public void write(Matrix maps, INDArray array, int from) {
        Matrix ordered = channelsFirst ? maps.transposed(maps.rows() / grid.cells()) : maps;
        ordered.writeTo(array, (long) from * size());
    }
}
