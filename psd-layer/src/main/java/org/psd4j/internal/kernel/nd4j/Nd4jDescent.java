package org.psd4j.internal.kernel.nd4j;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.internal.kernel.Descent;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;

/** The inner loop's step, spelt out in matrix operations. */
record Nd4jDescent(Nd4jMatrix point, Nd4jMatrix codes, Matrix target, Descent.Step step) implements Descent {

    @Override
    public Movement advance(Matrix curvature, double[] momentum, boolean[] finished) {
        Matrix slope = curvature.plus(step.alpha(), point).minus(target);
        INDArray stepped = Nd4jMatrix.arrayOf(point.plus(-step.size(), slope));
        INDArray clipped =
                Transforms.min(Transforms.max(stepped, step.lowerThreshold(), true), step.threshold(), false);
        Matrix next = codes.kernels()
                .wrap(stepped.subi(clipped))
                .scaleRows(Vectors.generate(finished.length, row -> finished[row] ? 0 : 1))
                .plus(codes.scaleRows(Vectors.generate(finished.length, row -> finished[row] ? 1 : 0)));
        Matrix moved = next.minus(point);
        Matrix change = next.minus(codes);
        Movement movement = new Movement(moved.rowDots(moved), next.rowDots(next), moved.rowDots(change));
        point.array().assign(Nd4jMatrix.arrayOf(next.plus(change.scaleRows(momentum))));
        codes.array().assign(Nd4jMatrix.arrayOf(next));
        return movement;
    }
}
