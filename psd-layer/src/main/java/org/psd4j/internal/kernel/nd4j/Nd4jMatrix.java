package org.psd4j.internal.kernel.nd4j;

import java.lang.ref.Reference;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.concurrency.AffinityManager;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.reduce.Mmul;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.internal.kernel.Elementwise;
import org.psd4j.internal.kernel.FusedPredictor;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Regions;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Variable;
import org.psd4j.internal.kernel.Window;

/** A matrix in an ND4J array. */
record Nd4jMatrix(Nd4jKernels kernels, INDArray array) implements Matrix {

    static INDArray arrayOf(Matrix matrix) {
        return ((Nd4jMatrix) matrix).array;
    }

    @Override
    public int rows() {
        return (int) array.size(0);
    }

    @Override
    public int columns() {
        return (int) array.size(1);
    }

    @Override
    public Matrix times(Matrix right) {
        return product(array, arrayOf(right));
    }

    @Override
    public Matrix timesTransposed(Matrix filters) {
        return product(array, arrayOf(filters).transpose());
    }

    @Override
    public Matrix weightedSums(Matrix weights) {
        return product(arrayOf(weights).transpose(), array);
    }

    private Matrix product(INDArray a, INDArray b) {
        INDArray result = Nd4j.createUninitialized(a.dataType(), a.size(0), b.size(1));
        Nd4j.exec(new Mmul(a, b, result, null));
        return kernels.wrap(result);
    }

    @Override
    public Matrix select(int[] rows) {
        return kernels.wrap(Nd4j.pullRows(array, 1, rows, 'c'));
    }

    @Override
    public Matrix activate(FusedPredictor f) {
        INDArray s = arrayOf(timesTransposed(f.filters())).addiRowVector(arrayOf(f.bias()));
        INDArray shaped = f.linear() == 0
                ? Transforms.tanh(s, false).muliRowVector(arrayOf(f.gain()).mul(f.curved()))
                : Transforms.tanh(s, true)
                        .muli(f.curved())
                        .addi(s.muli(f.linear()))
                        .muliRowVector(arrayOf(f.gain()));
        return kernels.wrap(f.absolute() ? Transforms.abs(shaped, false) : shaped);
    }

    @Override
    public Matrix plus(double factor, Matrix other) {
        return kernels.wrap(arrayOf(other).mul(factor).addi(array));
    }

    @Override
    public Matrix scaled(double factor) {
        return kernels.wrap(array.mul(factor));
    }

    @Override
    public Matrix multiplied(Matrix other) {
        return kernels.wrap(array.mul(arrayOf(other)));
    }

    @Override
    public Matrix map(Elementwise function) {
        return kernels.wrap(
                switch (function) {
                    case ABS -> Transforms.abs(array, true);
                    case SIGN -> Transforms.sign(array, true);
                    case POSITIVE_PART -> Transforms.max(array, 0, true);
                    case TANH -> Transforms.tanh(array, true);
                    case SIGNED_ROOT ->
                        Transforms.sqrt(Transforms.abs(array, true), false).muli(Transforms.sign(array, true));
                    case SIGNED_ROOT_SLOPE -> {
                        INDArray magnitude = Transforms.abs(array, true);
                        INDArray root =
                                Transforms.sqrt(Transforms.max(magnitude, Elementwise.ROOT_SLOPE_FLOOR, true), false);
                        yield Transforms.sign(magnitude, false).divi(root.muli(2));
                    }
                });
    }

    @Override
    public Matrix plusRow(Matrix row) {
        return kernels.wrap(array.add(arrayOf(row)));
    }

    @Override
    public Matrix timesRow(Matrix row) {
        return kernels.wrap(array.mul(arrayOf(row)));
    }

    @Override
    public Matrix shrunk(Matrix thresholds, boolean nonNegative) {
        Matrix excess = (nonNegative ? this : map(Elementwise.ABS))
                .plusRow(thresholds.scaled(-1))
                .map(Elementwise.POSITIVE_PART);
        return nonNegative ? excess : excess.multiplied(map(Elementwise.SIGN));
    }

    @Override
    public Matrix scaleRows(double[] factors) {
        return kernels.wrap(array.mul(column(factors)));
    }

    @Override
    public Matrix shiftRows(double[] offsets) {
        return kernels.wrap(array.add(column(offsets)));
    }

    private INDArray column(double[] values) {
        return arrayOf(kernels.matrix(values, values.length, 1));
    }

    @Override
    public double[] rowSums() {
        return doubles(array.sum(1));
    }

    @Override
    public double[] rowDots(Matrix other) {
        return multiplied(other).rowSums();
    }

    @Override
    public Matrix columnSums() {
        return kernels.wrap(array.sum(0).reshape(1, columns()));
    }

    @Override
    public Matrix transposed() {
        return kernels.wrap(array.transpose());
    }

    @Override
    public Matrix transposed(int blocks) {
        long height = rows() / blocks;
        INDArray swapped =
                array.reshape(blocks, height, columns()).permute(0, 2, 1).dup('c');
        return kernels.wrap(swapped.reshape((long) blocks * columns(), height));
    }

    @Override
    public Matrix reshaped(int rows, int columns) {
        return kernels.wrap(array.reshape(rows, columns));
    }

    @Override
    public Matrix rowRange(int from, int to) {
        return kernels.read(array, (long) from * columns(), to - from, columns());
    }

    @Override
    public Matrix columnRange(int from, int to) {
        return kernels.wrap(
                array.get(NDArrayIndex.all(), NDArrayIndex.interval(from, to)).dup('c'));
    }

    @Override
    public Matrix beside(Matrix right) {
        return kernels.wrap(Nd4j.concat(1, array, arrayOf(right)));
    }

    @Override
    public Rows patches(Window window) {
        return window.isWhole() ? this : new Nd4jMatrix(kernels, Nd4jPatches.extract(array, window));
    }

    /** Patches may lie in column order, which serves a product but nothing else. */
    @Override
    public Matrix dense() {
        return kernels.wrap(array);
    }

    @Override
    public Matrix overlapAdd(Window window) {
        return window.isWhole() ? this : kernels.wrap(Nd4jPatches.overlap(array, window));
    }

    @Override
    public Matrix pooled(Regions regions) {
        return kernels.wrap(new Nd4jPooling(regions).forward(array));
    }

    @Override
    public Matrix unpooled(Regions regions, Matrix gradient) {
        return kernels.wrap(new Nd4jPooling(regions).backward(array, arrayOf(gradient)));
    }

    @Override
    public double[] toDoubles() {
        return doubles(array);
    }

    private static double[] doubles(INDArray contiguous) {
        double[] values = new double[Math.toIntExact(contiguous.length())];
        INDArray copy =
                contiguous.dataType() == DataType.DOUBLE ? contiguous.dup() : contiguous.castTo(DataType.DOUBLE);
        Nd4j.getAffinityManager().ensureLocation(copy, AffinityManager.Location.HOST);
        try {
            copy.data().asNioDouble().get(values);
        } finally {
            Reference.reachabilityFence(copy);
        }
        return values;
    }

    @Override
    public void writeTo(INDArray destination, long offset) {
        Nd4jKernels.range(destination, offset, array.length())
                .assign(array.reshape(array.length()).castTo(destination.dataType()));
    }

    @Override
    public Matrix detached() {
        return kernels.wrap(array.detach());
    }

    @Override
    public Variable variable() {
        return new Nd4jVariable(kernels.unscoped(() -> kernels.wrap(array.dup('c'))));
    }
}
