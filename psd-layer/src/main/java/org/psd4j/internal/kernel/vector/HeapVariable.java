package org.psd4j.internal.kernel.vector;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;
import static org.psd4j.internal.kernel.vector.Simd.LANES;
import static org.psd4j.internal.kernel.vector.Simd.SPECIES;

import jdk.incubator.vector.FloatVector;
import org.psd4j.internal.kernel.Derivative;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.SparseProduct;
import org.psd4j.internal.kernel.Variable;

/** Adam's step, one row at a time, so that a row is rescaled while it is still in the cache. */
record HeapVariable(HeapMatrix value) implements Variable {
    @Override
    public void set(Matrix values) {
        System.arraycopy(HeapMatrix.dataOf(values), 0, value.data(), 0, value.data().length);
        value.changed();
    }

    @Override
    public void setRows(int[] rows, Matrix values) {
        int stride = value.stride();
        for (int i = 0; i < rows.length; i++) {
            System.arraycopy(HeapMatrix.dataOf(values), i * stride, value.data(), rows[i] * stride, stride);
        }
        value.changed();
    }

    @Override
    public void descend(Derivative gradient, Variable mean, Variable meanSquare, AdamStep step) {
        SparseRows sparse = gradient instanceof SparseProduct product ? new SparseRows(product, value.rows()) : null;
        float[] dense = sparse == null ? HeapMatrix.dataOf(gradient.dense()) : null;
        float[] m = HeapMatrix.dataOf(mean.value());
        float[] v = HeapMatrix.dataOf(meanSquare.value());
        int stride = value.stride();
        value.inBands((from, to) -> {
            float[] lanes = new float[LANES];
            float[] g = dense != null ? dense : new float[stride];
            for (int row = from, at = from * stride; row < to; row++, at += stride) {
                if (sparse != null) {
                    sparse.sum(row, g);
                }

                descendRow(g, sparse != null ? 0 : at, m, v, at, step, lanes);
                double square = Simd.sumLanes(lanes, 0);
                if (step.unitRows() && square > 0) {
                    FlatLoops.scale(value.data(), (float) (1 / Math.sqrt(square)), value.data(), at, at + stride);
                }
            }
        });
        value.changed();
    }

    /** Leaves the row's new squared length in {@code lanes}. */
    private void descendRow(float[] gradient, int from, float[] m, float[] v, int at, AdamStep step, float[] lanes) {
        float[] weights = value.data();
        float factor = (float) step.gradientFactor();
        float rate = (float) step.rate();
        float beta1 = (float) step.beta1();
        float beta2 = (float) step.beta2();
        // Never zero, or the padding would become 0/0.
        float epsilon = Math.max(Float.MIN_NORMAL, (float) step.epsilon());
        FloatVector square = broadcast(SPECIES, 0);
        for (int i = 0; i < value.stride(); i += LANES) {
            FloatVector g = fromArray(SPECIES, gradient, from + i).mul(factor);
            FloatVector mean = fromArray(SPECIES, m, at + i).mul(beta1).add(g.mul(1 - beta1));
            FloatVector meanSquare =
                    fromArray(SPECIES, v, at + i).mul(beta2).add(g.mul(g).mul(1 - beta2));
            FloatVector weight = fromArray(SPECIES, weights, at + i)
                    .sub(mean.mul(rate).div(meanSquare.sqrt().add(epsilon)));
            mean.intoArray(m, at + i);
            meanSquare.intoArray(v, at + i);
            weight.intoArray(weights, at + i);
            square = weight.fma(weight, square);
        }
        square.intoArray(lanes, 0);
    }
}
