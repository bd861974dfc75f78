package org.psd4j.internal.kernel.vector;

import static jdk.incubator.vector.FloatVector.fromArray;
import static org.psd4j.internal.kernel.vector.Simd.LANES;
import static org.psd4j.internal.kernel.vector.Simd.SPECIES;

import java.lang.ref.Reference;
import java.nio.FloatBuffer;
import jdk.incubator.vector.FloatVector;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.learning.AdamUpdater;
import org.nd4j.linalg.learning.config.Adam;
import org.psd4j.internal.kernel.Workers;

/** DL4J's Adam, whose own native loop takes a large share of a step. The state is all of m, and then all of v. */
final class VectorAdam extends AdamUpdater {
    private static final int CHUNK = 8192;

    private final INDArray state;

    VectorAdam(Adam config, INDArray state, boolean fresh) {
        super(config);
        this.state = state;
        setStateViewArray(state, new long[] {state.length() / 2}, 'c', fresh);
    }

    @Override
    public void applyUpdater(INDArray gradient, int iteration, int epoch) {
        Adam adam = getConfig();
        int length = Math.toIntExact(gradient.length());
        float rate = (float) (adam.getLearningRate(iteration, epoch)
                * Math.sqrt(1 - StrictMath.pow(adam.getBeta2(), iteration + 1.0))
                / (1 - StrictMath.pow(adam.getBeta1(), iteration + 1.0)));
        try {
            FloatBuffer g = VectorKernels.memoryOf(gradient, 0, length);
            FloatBuffer moments = VectorKernels.memoryOf(state, 0, 2 * length);
            Workers.forEachChunk(length, CHUNK, (from, to) -> {
                int count = to - from;
                float[] values = Scratch.LINES.atLeast(3 * CHUNK);
                g.get(from, values, 0, count);
                moments.get(from, values, CHUNK, count).get(length + from, values, 2 * CHUNK, count);
                update(values, count, rate, (float) adam.getBeta1(), (float) adam.getBeta2(), (float)
                        adam.getEpsilon());
                g.put(from, values, 0, count);
                moments.put(from, values, CHUNK, count).put(length + from, values, 2 * CHUNK, count);
            });
        } finally {
            Reference.reachabilityFence(gradient);
            Reference.reachabilityFence(state);
        }
    }

    private static void update(float[] values, int count, float rate, float beta1, float beta2, float epsilon) {
        for (int i = 0; i < count; i += LANES) {
            FloatVector g = fromArray(SPECIES, values, i);
            FloatVector m = fromArray(SPECIES, values, CHUNK + i).mul(beta1).add(g.mul(1 - beta1));
            FloatVector v = fromArray(SPECIES, values, 2 * CHUNK + i)
                    .mul(beta2)
                    .add(g.mul(g).mul(1 - beta2));
            m.mul(rate).div(v.sqrt().add(epsilon)).intoArray(values, i);
            m.intoArray(values, CHUNK + i);
            v.intoArray(values, 2 * CHUNK + i);
        }
    }
}
