package org.psd4j.internal.kernel.heap;

import static org.psd4j.internal.kernel.heap.Simd.LANES;

import org.psd4j.internal.kernel.Descent;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Penalty;

/** The inner loop's step under an ℓ₁ penalty, in one pass over each row. */
record HeapDescent(
        HeapMatrix point, HeapMatrix codes, HeapMatrix product, HeapMatrix target, Descent.Step step, Penalty penalty)
        implements Descent {
    /** Values from {@link #lowerThreshold} up to this one shrink to zero. */
    float threshold() {
        return (float) (step.penaltyWeight() * penalty.lambda());
    }

    float lowerThreshold() {
        return penalty.nonNegative() ? -Float.MAX_VALUE : -threshold();
    }

    @Override
    public Matrix pointTimes(Matrix gram, boolean[] finished) {
        new CodeProduct(point, (HeapMatrix) gram).multiply(finished, product.data());
        return product;
    }

    @Override
    public Movement advance(Matrix curvature, double[] momentum, boolean[] finished) {
        int rows = codes.rows();
        float[] lanes = new float[3 * LANES];
        Movement movement = new Movement(new double[rows], new double[rows], new double[rows]);
        for (int row = 0; row < rows; row++) {
            if (!finished[row]) {
                Loops.STEPS.advance(
                        this, HeapMatrix.dataOf(curvature), row * codes.stride(), (float) momentum[row], lanes);
                movement.moved()[row] = Simd.sumLanes(lanes, 0);
                movement.length()[row] = Simd.sumLanes(lanes, LANES);
                movement.alignment()[row] = Simd.sumLanes(lanes, 2 * LANES);
            }
        }
        return movement;
    }
}
