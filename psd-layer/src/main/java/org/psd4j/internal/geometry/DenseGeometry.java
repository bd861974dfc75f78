package org.psd4j.internal.geometry;

import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.options.Pooling;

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

    @Override
    public String describeField() {
        return atomLength() + " inputs";
    }

    /** A mask has one value for each sample, or one for each output. */
    @Override
    public INDArray hideOutputs(INDArray outputs, INDArray mask, @Nullable Pooling pooling) {
        INDArray typed = mask.castTo(outputs.dataType());
        return typed.isColumnVectorOrScalar() ? outputs.muliColumnVector(typed) : outputs.muli(typed);
    }
}
