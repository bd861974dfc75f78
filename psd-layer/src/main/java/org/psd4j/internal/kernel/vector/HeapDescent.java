package org.psd4j.internal.kernel.vector;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;
import static org.psd4j.internal.kernel.vector.Simd.LANES;
import static org.psd4j.internal.kernel.vector.Simd.SPECIES;

import jdk.incubator.vector.FloatVector;
import org.psd4j.internal.kernel.Descent;
import org.psd4j.internal.kernel.Matrix;

/** The inner loop's step, in one pass over each row. */
record HeapDescent(HeapMatrix point, HeapMatrix codes, HeapMatrix product, HeapMatrix target, Descent.Step step)
        implements Descent {

    @Override
    public Matrix pointTimes(Matrix gram, boolean[] finished) {
        point.strided().multiplyExcept(finished, ((HeapMatrix) gram).panels(), product.data());
        return product;
    }

    @Override
    public Movement advance(Matrix curvature, double[] momentum, boolean[] finished) {
        int rows = codes.rows();
        float[] lanes = new float[3 * LANES];
        Movement movement = new Movement(new double[rows], new double[rows], new double[rows]);
        for (int row = 0; row < rows; row++) {
            if (!finished[row]) {
                advanceRow(HeapMatrix.dataOf(curvature), row * codes.stride(), (float) momentum[row], lanes);
                movement.moved()[row] = Simd.sumLanes(lanes, 0);
                movement.length()[row] = Simd.sumLanes(lanes, LANES);
                movement.alignment()[row] = Simd.sumLanes(lanes, 2 * LANES);
            }
        }
        return movement;
    }

    private void advanceRow(float[] curvature, int start, float momentum, float[] lanes) {
        float[] v = point.data();
        float[] z = codes.data();
        float[] pull = target.data();
        FloatVector size = broadcast(SPECIES, (float) step.size());
        FloatVector kept = broadcast(SPECIES, (float) (1 - step.size() * step.alpha()));
        FloatVector high = broadcast(SPECIES, (float) step.threshold());
        FloatVector low = broadcast(SPECIES, (float) step.lowerThreshold());
        FloatVector moved = broadcast(SPECIES, 0);
        FloatVector length = broadcast(SPECIES, 0);
        FloatVector alignment = broadcast(SPECIES, 0);
        for (int at = start, end = start + codes.stride(); at < end; at += LANES) {
            FloatVector from = fromArray(SPECIES, v, at);
            FloatVector stepped = fromArray(SPECIES, pull, at)
                    .sub(fromArray(SPECIES, curvature, at))
                    .fma(size, from.mul(kept));
            FloatVector next = stepped.sub(stepped.blend(high, high.lt(stepped)).blend(low, stepped.lt(low)));
            FloatVector move = next.sub(from);
            FloatVector change = next.sub(fromArray(SPECIES, z, at));
            next.intoArray(z, at);
            change.fma(broadcast(SPECIES, momentum), next).intoArray(v, at);
            moved = move.fma(move, moved);
            length = next.fma(next, length);
            alignment = move.fma(change, alignment);
        }
        moved.intoArray(lanes, 0);
        length.intoArray(lanes, LANES);
        alignment.intoArray(lanes, 2 * LANES);
    }
}
