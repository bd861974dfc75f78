package org.psd4j.internal.geometry;

import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Layout;

/** Vectors of [batch, inputs], each with one code vector. */
public record DenseGeometry(Convolution convolution) implements Geometry {
    public DenseGeometry(String label, int inputs, boolean centred) {
        this(new Convolution(
                label,
                inputs,
                Grid.POINT,
                Grid.POINT,
                new Grid(0, 0),
                Convolution.Mode.TRUNCATE,
                false,
                centred,
                Grid.POINT));
    }

    /** The geometry of another's patches, once they are listed as rows. */
    public static Geometry ofPatches(Geometry other) {
        return new DenseGeometry(
                other.convolution().label(),
                other.atomLength(),
                other.convolution().centred());
    }

    @Override
    public int rank() {
        return 2;
    }

    @Override
    public Layout layoutOf(long[] shape) {
        return Layout.flat(Math.toIntExact(shape[1]));
    }

    @Override
    public long[] shapeOf(Layout layout, long samples) {
        return new long[] {samples, layout.channels()};
    }

    @Override
    public String describeShape(int channels) {
        return "[batch, " + channels + "]";
    }

    @Override
    public long[] filterShape(int units) {
        return new long[] {atomLength(), units};
    }

    @Override
    public char filterOrder() {
        return 'f';
    }

    @Override
    public boolean codesWholeInputs() {
        return true;
    }
}
