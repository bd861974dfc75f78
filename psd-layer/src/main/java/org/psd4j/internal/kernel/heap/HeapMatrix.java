package org.psd4j.internal.kernel.heap;

import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Descent;
import org.psd4j.internal.kernel.Elementwise;
import org.psd4j.internal.kernel.FusedPredictor;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Penalty;
import org.psd4j.internal.kernel.Regions;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Variable;
import org.psd4j.internal.kernel.Window;
import org.psd4j.spi.Workers;

/** A matrix in a {@code float[]}, row by row. Rows are padded to whole vectors, and the padding is always zero. */
final class HeapMatrix implements Matrix {
    /** Loops over more values than this are shared among the threads. */
    private static final int BAND_VALUES = 1 << 15;

    private final int rows;
    private final int columns;
    private final int stride;
    private final float[] data;

    private volatile @Nullable PackedForms packed;

    /** Makes zeros, for the caller to fill before anyone else sees them. */
    HeapMatrix(int rows, int columns) {
        this(rows, columns, Arena.array(Math.multiplyExact(rows, Simd.padded(columns)), true));
    }

    private HeapMatrix(int rows, int columns, float[] data) {
        this.rows = rows;
        this.columns = columns;
        this.stride = Simd.padded(columns);
        this.data = data;
    }

    /** Makes a matrix whose caller will write every value, the padding too. */
    static HeapMatrix unfilled(int rows, int columns) {
        return new HeapMatrix(rows, columns, Arena.array(Math.multiplyExact(rows, Simd.padded(columns)), false));
    }

    /** Makes a matrix whose caller will write every value but the padding. */
    static HeapMatrix padded(int rows, int columns) {
        return columns == Simd.padded(columns) ? unfilled(rows, columns) : new HeapMatrix(rows, columns);
    }

    static float[] dataOf(Matrix matrix) {
        return ((HeapMatrix) matrix).data;
    }

    float[] data() {
        return data;
    }

    int stride() {
        return stride;
    }

    Panels panels() {
        return packed().plain();
    }

    /** This matrix's transpose, as the right side of a product. */
    Panels transposedPanels() {
        return packed().transposed();
    }

    PackedForms packed() {
        PackedForms forms = packed;
        return forms != null ? forms : firstPacked();
    }

    private synchronized PackedForms firstPacked() {
        PackedForms forms = Objects.requireNonNullElseGet(packed, () -> new PackedForms(this));
        packed = forms;
        return forms;
    }

    @Override
    public Kernels kernels() {
        return new HeapKernels();
    }

    @Override
    public int rows() {
        return rows;
    }

    @Override
    public int columns() {
        return columns;
    }

    @Override
    public Matrix times(Matrix right) {
        HeapMatrix result = unfilled(rows, right.columns());
        new CodeProduct(this, (HeapMatrix) right).multiply(new boolean[rows], result.data);
        return result;
    }

    @Override
    public Matrix gram() {
        return strided().symmetricProduct(transposedPanels());
    }

    @Override
    public Matrix timesTransposed(Matrix filters) {
        return strided().timesTransposed(filters);
    }

    @Override
    public Matrix weightedSums(Matrix weights) {
        return ((HeapMatrix) weights).strided().transposed().times(this);
    }

    @Override
    public Matrix select(int[] chosen) {
        HeapMatrix result = unfilled(chosen.length, columns);
        for (int row = 0; row < chosen.length; row++) {
            System.arraycopy(data, chosen[row] * stride, result.data, row * stride, stride);
        }
        return result;
    }

    @Override
    public Matrix activate(FusedPredictor activation) {
        return strided().activate(activation);
    }

    @Override
    public Matrix plus(double factor, Matrix other) {
        return filled(out -> inBands(
                (from, to) -> Loops.FLAT.plus(data, (float) factor, dataOf(other), out, from * stride, to * stride)));
    }

    @Override
    public Matrix scaled(double factor) {
        return filled(
                out -> inBands((from, to) -> Loops.FLAT.scale(data, (float) factor, out, from * stride, to * stride)));
    }

    @Override
    public Matrix multiplied(Matrix other) {
        return filled(out -> Loops.FLAT.multiply(data, dataOf(other), out));
    }

    @Override
    public Matrix map(Elementwise function) {
        return filled(out -> Loops.FLAT.map(function, data, out));
    }

    @Override
    public Matrix plusRow(Matrix row) {
        return filled(out -> Loops.ROWS.addRow(data, dataOf(row), any -> 1, out));
    }

    @Override
    public Matrix timesRow(Matrix row) {
        return filled(out -> Loops.ROWS.multiplyByRow(data, dataOf(row), out));
    }

    @Override
    public Matrix shrunk(Matrix thresholds, boolean nonNegative) {
        return filled(out -> Loops.ROWS.shrink(data, dataOf(thresholds), nonNegative ? -Float.MAX_VALUE : 0, out));
    }

    @Override
    public Matrix scaleRows(double[] factors) {
        return filled(out -> inBands((from, to) -> Loops.ROWS.scaleRows(data, stride, factors, out, from, to)));
    }

    @Override
    public Matrix shiftRows(double[] offsets) {
        return filled(out -> Loops.ROWS.addRow(data, ones(), row -> offsets[row], out));
    }

    @Override
    public double[] rowSums() {
        return dots(ones(), 0);
    }

    @Override
    public double[] rowDots(Matrix other) {
        return dots(dataOf(other), stride);
    }

    @Override
    public Matrix columnSums() {
        HeapMatrix result = new HeapMatrix(1, columns);
        Loops.ROWS.sumRows(data, result.data);
        return result;
    }

    @Override
    public Matrix transposed() {
        return transposed(1);
    }

    @Override
    public Matrix transposed(int blocks) {
        int height = rows / blocks;
        HeapMatrix result = padded(blocks * columns, height);
        result.inBands((from, to) -> Loops.ROWS.transpose(this, result, from, to));
        return result;
    }

    @Override
    public Matrix reshaped(int newRows, int newColumns) {
        if (columns == stride && newColumns == Simd.padded(newColumns)) {
            return new HeapMatrix(newRows, newColumns, data);
        }
        FloatBuffer values = FloatBuffer.allocate(rows * columns);
        copyTo(values);
        HeapMatrix result = padded(newRows, newColumns);
        result.copyFrom(values);
        return result;
    }

    @Override
    public HeapMatrix rowRange(int from, int to) {
        HeapMatrix result = unfilled(to - from, columns);
        System.arraycopy(data, from * stride, result.data, 0, result.data.length);
        return result;
    }

    @Override
    public Matrix columnRange(int from, int to) {
        HeapMatrix result = new HeapMatrix(rows, to - from);
        copyColumns(from, result, 0, to - from);
        return result;
    }

    @Override
    public Matrix beside(Matrix right) {
        HeapMatrix result = new HeapMatrix(rows, columns + right.columns());
        copyColumns(0, result, 0, columns);
        ((HeapMatrix) right).copyColumns(0, result, columns, right.columns());
        return result;
    }

    @Override
    public Rows patches(Window window) {
        return window.isWhole() ? this : HeapPatches.extract(this, window);
    }

    @Override
    public Matrix overlapAdd(Window window) {
        return window.isWhole() ? this : HeapPatches.overlap(this, window);
    }

    @Override
    public Matrix pooled(Regions regions) {
        return LinePooler.pool(this, regions);
    }

    @Override
    public Matrix unpooled(Regions regions, Matrix gradient) {
        return Unpooler.unpool(this, regions, (HeapMatrix) gradient);
    }

    @Override
    public Optional<Descent> fusedDescent(Matrix target, Descent.Step step, Penalty penalty) {
        return Optional.of(new HeapDescent(
                rowRange(0, rows),
                rowRange(0, rows),
                new HeapMatrix(rows, columns),
                (HeapMatrix) target,
                step,
                penalty));
    }

    @Override
    public double[] toDoubles() {
        double[] values = new double[rows * columns];
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                values[row * columns + column] = data[row * stride + column];
            }
        }
        return values;
    }

    @Override
    public void writeTo(INDArray array, long offset) {
        HeapBridge.withMemory(array, offset, rows * columns, this::copyTo);
    }

    @Override
    public HeapMatrix detached() {
        return new HeapMatrix(rows, columns, Arena.kept(data));
    }

    @Override
    public Variable variable() {
        return new HeapVariable(new HeapMatrix(rows, columns, data.clone()));
    }

    void copyFrom(FloatBuffer values) {
        inRuns((row, length) -> values.get(row * columns, data, row * stride, length));
    }

    private void copyTo(FloatBuffer values) {
        inRuns((row, length) -> values.put(row * columns, data, row * stride, length));
    }

    /** Work on values that lie together, from the start of a row on. */
    private interface Run {
        void of(int row, int length);
    }

    private void inRuns(Run work) {
        inBands((from, to) -> {
            int run = columns == stride ? to - from : 1;
            for (int row = from; row < to; row += run) {
                work.of(row, run * columns);
            }
        });
    }

    /** Runs work on ranges of rows, one for each thread if the matrix is large. */
    void inBands(Workers.Chunk work) {
        Workers.forEachChunk(
                rows,
                data.length <= BAND_VALUES ? Integer.MAX_VALUE : StridedRows.ceilDiv(rows, Workers.available()),
                work);
    }

    private double[] dots(float[] other, int otherStride) {
        double[] dots = new double[rows];
        inBands((from, to) -> Loops.ROWS.dots(data, stride, other, otherStride, dots, from, to));
        return dots;
    }

    private void copyColumns(int from, HeapMatrix target, int to, int count) {
        for (int row = 0; row < rows; row++) {
            System.arraycopy(data, row * stride + from, target.data, row * target.stride + to, count);
        }
    }

    StridedRows strided() {
        return new StridedRows(data, rows, Strides.straight(stride), columns, Strides.straight(1));
    }

    private float[] ones() {
        float[] ones = new float[stride];
        Arrays.fill(ones, 0, columns, 1);
        return ones;
    }

    private HeapMatrix filled(Consumer<float[]> fill) {
        HeapMatrix result = unfilled(rows, columns);
        fill.accept(result.data);
        return result;
    }
}
