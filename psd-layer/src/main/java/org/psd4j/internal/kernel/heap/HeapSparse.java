package org.psd4j.internal.kernel.heap;

import static org.psd4j.internal.kernel.heap.Simd.LANES;

import java.util.Arrays;
import java.util.function.IntConsumer;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.SparseKernels;
import org.psd4j.internal.kernel.SparseMatrix;
import org.psd4j.internal.kernel.Support;
import org.psd4j.spi.Workers;

/** Arithmetic on a support that touches only the units in it. */
record HeapSparse() implements SparseKernels {
    /** Work on fewer values than this is over before a second thread can help. */
    private static final int PARALLEL_VALUES = 1 << 15;

    @Override
    public Support largest(Matrix x, Matrix bias, Matrix gain, boolean signed, Support taken, int count) {
        HeapMatrix sums = (HeapMatrix) x;
        Support result = taken.widened(count);
        sums.inBands((from, to) -> {
            float[] scores = Scratch.MAPS.atLeast(sums.stride());
            Selection selection = new Selection(count, sums.stride());
            for (int row = from; row < to; row++) {
                Loops.ROWS.respond(
                        sums.data(),
                        row * sums.stride(),
                        HeapMatrix.dataOf(bias),
                        HeapMatrix.dataOf(gain),
                        signed,
                        scores);
                Arrays.fill(scores, sums.columns(), sums.stride(), Float.NEGATIVE_INFINITY);
                int at = row * result.active();
                for (int place = 0; place < taken.active(); place++) {
                    scores[result.indices()[at + place]] = Float.NEGATIVE_INFINITY;
                }
                selection.pick(scores, result.indices(), at + taken.active());
            }
        });
        return result;
    }

    @Override
    public SparseMatrix strongest(
            Rows inputs, Matrix filters, Matrix bias, Matrix gain, boolean signed, Support taken, int count) {
        // Patches may be multiplied by Winograd's method, whose sums a screen would not repeat.
        Screen screen = inputs instanceof PatchRows
                ? null
                : Screen.of((HeapMatrix) filters, bias, gain, signed, inputs.rows(), count);
        if (screen == null) {
            return SparseKernels.super.strongest(inputs, filters, bias, gain, signed, taken, count);
        }
        HeapMatrix samples = (HeapMatrix) inputs.dense();
        Support support = taken.widened(count);
        SparseMatrix codes = new SparseMatrix(support, new HeapMatrix(samples.rows(), support.active()));
        int[] left = screen.fill(samples, codes, count);
        if (left.length > 0) {
            SparseMatrix rest = SparseKernels.super.strongest(
                    samples.select(left), filters, bias, gain, signed, taken.select(left), count);
            new HeapVariable((HeapMatrix) codes.values()).setRows(left, rest.values());
            for (int row = 0; row < left.length; row++) {
                System.arraycopy(
                        rest.support().row(row), 0, support.indices(), left[row] * support.active(), support.active());
            }
        }
        return codes;
    }

    @Override
    public Matrix pick(Matrix dense, Support support) {
        HeapMatrix result = HeapMatrix.padded(support.rows(), support.active());
        float[] all = HeapMatrix.dataOf(dense);
        int pitch = dense.rows() == 1 ? 0 : ((HeapMatrix) dense).stride();
        for (int row = 0, at = 0; row < support.rows(); row++) {
            for (int place = 0; place < support.active(); place++) {
                result.data()[row * result.stride() + place] = all[row * pitch + support.indices()[at++]];
            }
        }
        return result;
    }

    @Override
    public Matrix scatter(Matrix values, Support support) {
        HeapMatrix result = new HeapMatrix(support.rows(), support.units());
        HeapMatrix held = (HeapMatrix) values;
        for (int row = 0, at = 0; row < support.rows(); row++) {
            for (int place = 0; place < support.active(); place++) {
                result.data()[row * result.stride() + support.indices()[at++]] =
                        held.data()[row * held.stride() + place];
            }
        }
        return result;
    }

    @Override
    public Matrix combine(Matrix values, Support support, Matrix atoms) {
        HeapMatrix result = HeapMatrix.unfilled(support.rows(), atoms.columns());
        HeapMatrix held = (HeapMatrix) values;
        int stride = result.stride();
        int active = support.active();
        forEachRow(support, stride, row -> {
            int[] offsets = new int[active];
            for (int place = 0; place < active; place++) {
                offsets[place] = support.indices()[row * active + place] * stride;
            }
            float[] weights = Arrays.copyOfRange(held.data(), row * held.stride(), row * held.stride() + active);
            Loops.ROWS.combine(
                    HeapMatrix.dataOf(atoms), offsets, weights, 0, active, result.data(), row * stride, stride);
        });
        return result;
    }

    @Override
    public Matrix dots(Matrix inputs, Support support, Matrix atoms) {
        HeapMatrix result = HeapMatrix.padded(support.rows(), support.active());
        int stride = ((HeapMatrix) atoms).stride();
        forEachRow(support, stride, row -> {
            float[] lanes = new float[LANES];
            for (int place = 0; place < support.active(); place++) {
                int atom = support.indices()[row * support.active() + place];
                Loops.ROWS.dot(
                        HeapMatrix.dataOf(inputs),
                        row * stride,
                        HeapMatrix.dataOf(atoms),
                        atom * stride,
                        stride,
                        lanes);
                result.data()[row * result.stride() + place] = (float) Simd.sumLanes(lanes, 0);
            }
        });
        return result;
    }

    private static void forEachRow(Support support, int atomLength, IntConsumer work) {
        Workers.forEachChunk(
                support.rows(), Math.max(1, PARALLEL_VALUES / atomLength / support.active()) * 4, (from, to) -> {
                    for (int row = from; row < to; row++) {
                        work.accept(row);
                    }
                });
    }
}
