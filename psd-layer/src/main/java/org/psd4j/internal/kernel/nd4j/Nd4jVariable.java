package org.psd4j.internal.kernel.nd4j;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.internal.kernel.Derivative;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Variable;

/** Adam's step, spelt out in array operations. */
record Nd4jVariable(Nd4jMatrix value) implements Variable {
    @Override
    public void set(Matrix values) {
        value.array().assign(Nd4jMatrix.arrayOf(values));
    }

    @Override
    public void setRows(int[] rows, Matrix values) {
        for (int i = 0; i < rows.length; i++) {
            values.rowRange(i, i + 1).writeTo(value.array(), (long) rows[i] * value.columns());
        }
    }

    @Override
    public void descend(Derivative gradient, Variable mean, Variable meanSquare, AdamStep step) {
        INDArray g = Nd4jMatrix.arrayOf(gradient.dense()).mul(step.gradientFactor());
        INDArray m = Nd4jMatrix.arrayOf(mean.value()).muli(step.beta1()).addi(g.mul(1 - step.beta1()));
        INDArray v = Nd4jMatrix.arrayOf(meanSquare.value())
                .muli(step.beta2())
                .addi(g.muli(g).muli(1 - step.beta2()));
        value.array().subi(m.mul(step.rate()).divi(Transforms.sqrt(v, true).addi(step.epsilon())));
        if (step.unitRows()) {
            set(value.unitRows());
        }
    }
}
