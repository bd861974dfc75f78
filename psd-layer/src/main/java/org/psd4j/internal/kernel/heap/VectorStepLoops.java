package org.psd4j.internal.kernel.heap;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;
import static org.psd4j.internal.kernel.heap.Simd.LANES;
import static org.psd4j.internal.kernel.heap.VectorLanes.SPECIES;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import org.psd4j.internal.kernel.Descent;
import org.psd4j.internal.kernel.Variable;

/** The steps' loops, a vector at a time. */
final class VectorStepLoops extends StepLoops {
    private static final int LIMIT = Float.floatToIntBits(TANH_LIMIT);

    private static final int SIGN_BIT = Integer.MIN_VALUE;
    /** Rows are walked column by column, so a block of them has to fit the first-level cache. */
    private static final int BLOCK_VALUES = 4096;

    @Override
    void advance(HeapDescent descent, float[] curvature, int start, float momentum, float[] lanes) {
        Descent.Step step = descent.step();
        float[] v = descent.point().data();
        float[] z = descent.codes().data();
        float[] pull = descent.target().data();
        FloatVector size = broadcast(SPECIES, (float) step.size());
        FloatVector kept = broadcast(SPECIES, (float) (1 - step.size() * step.alpha()));
        FloatVector high = broadcast(SPECIES, descent.threshold());
        FloatVector low = broadcast(SPECIES, descent.lowerThreshold());
        FloatVector moved = broadcast(SPECIES, 0);
        FloatVector length = broadcast(SPECIES, 0);
        FloatVector alignment = broadcast(SPECIES, 0);
        for (int at = start, end = start + descent.codes().stride(); at < end; at += LANES) {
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

    @Override
    void adam(
            float[] gradient,
            int from,
            HeapMatrix value,
            float[] m,
            float[] v,
            int at,
            Variable.AdamStep step,
            float[] lanes) {
        float[] weights = value.data();
        float factor = (float) step.gradientFactor();
        float rate = (float) step.rate();
        float beta1 = (float) step.beta1();
        float beta2 = (float) step.beta2();
        float epsilon = epsilonOf(step);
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

    @Override
    void activate(Nonlinearity f, float[] x, float[] out, int start, int end) {
        int width = f.d().length;
        int block = width * Math.max(8, BLOCK_VALUES / width);
        for (int row = start; row < end; row += block) {
            for (int column = 0; column < width; column += LANES) {
                applyDown(f, x, out, row + column, Math.min(end, row + block), column);
            }
        }
    }

    private static void applyDown(Nonlinearity f, float[] x, float[] out, int start, int end, int column) {
        FloatVector bias = fromArray(SPECIES, f.d(), column);
        FloatVector linear = fromArray(SPECIES, f.a(), column);
        FloatVector curved = fromArray(SPECIES, f.c(), column);
        int keptBits = f.absolute() ? ~SIGN_BIT : -1;
        for (int at = start, stride = f.d().length; at < end; at += stride) {
            FloatVector s = fromArray(SPECIES, x, at).add(bias);
            // Magnitudes order as their bits do, and Java's minimum is far cheaper for integers than for floats.
            IntVector bits = s.reinterpretAsInts();
            FloatVector t =
                    bits.and(~SIGN_BIT).min(LIMIT).or(bits.and(SIGN_BIT)).reinterpretAsFloats();
            FloatVector square = t.mul(t);
            FloatVector p = square.fma(P8, P6).fma(square, broadcast(SPECIES, P4));
            p = p.fma(square, broadcast(SPECIES, P2)).fma(square, broadcast(SPECIES, 1));
            FloatVector q = square.fma(Q8, Q6).fma(square, broadcast(SPECIES, Q4));
            q = q.fma(square, broadcast(SPECIES, Q2)).fma(square, broadcast(SPECIES, 1));
            FloatVector code = s.fma(linear, t.mul(curved).mul(p).div(q));
            code.reinterpretAsInts().and(keptBits).reinterpretAsFloats().intoArray(out, at);
        }
    }
}
