package org.psd4j.internal.training;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.internal.kernel.ArrayBridge;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Variable;
import org.psd4j.internal.kernel.Vectors;

/**
 * Moves the atoms towards the best dictionary for all recent codes (Mairal, Bach, Ponce and Sapiro, 2010), and leaves
 * the predictor to another optimiser. It keeps A = Σzzᵀ and C = Σzyᵀ, forgetting old batches, and in each step sets
 * every atom in turn to bⱼ + (cⱼ − aⱼB) / Aⱼⱼ at unit length. That needs no learning rate.
 */
public final class RunningSums implements Optimizer {
    /** A step's time and the sums' memory grow with the square of the units. */
    public static final int MOST_UNITS = 2048;

    /**
     * Step t keeps (1 − 1/t)^ρ of the sums, so about the last 1/ρ of the run counts. ρ rises to this as steps add up.
     */
    private static final double MOST_FORGETTING = 10;

    /** This share of the mean Aⱼⱼ is added to each, so that a restarted atom is not pulled back to where it was. */
    private static final double DAMPING = 0.05;

    private final Optimizer predictor;
    private final Variable codeProducts;
    private final Variable sampleProducts;

    public RunningSums(Optimizer predictor, Matrix atoms) {
        this.predictor = predictor;
        codeProducts = atoms.kernels().filled(atoms.rows(), atoms.rows(), 0).variable();
        sampleProducts =
                atoms.kernels().filled(atoms.rows(), atoms.columns(), 0).variable();
    }

    @Override
    public void step(List<Variable> weights, BatchFit fit, Step step) {
        predictor.step(
                weights, fit, new Step(step.number(), step.control(), step.gradientFactor(), step.units(), false));
        Matrix atoms = weights.get(Weights.ATOMS).value();
        Matrix codes =
                atoms.kernels().stack(fit.codes().stream().map(Codes::dense).toList());
        Matrix transposed = codes.transposed().scaled(step.gradientFactor());
        double kept = StrictMath.pow(
                step.number() / (step.number() + 1.0), Math.min(MOST_FORGETTING, Math.sqrt(step.number() + 1.0) / 2));
        codeProducts.set(transposed.times(codes).plus(kept, codeProducts.value()));
        sampleProducts.set(
                transposed.times(codes.times(atoms).plus(fit.residual())).plus(kept, sampleProducts.value()));
        weights.get(Weights.ATOMS).set(sweep(atoms));
    }

    private Matrix sweep(Matrix atoms) {
        int units = atoms.rows();
        int length = atoms.columns();
        double[] products = codeProducts.value().toDoubles();
        double damping = DAMPING
                * IntStream.range(0, units)
                        .mapToDouble(unit -> products[unit * units + unit])
                        .sum()
                / units;
        double[] pulls =
                sampleProducts.value().minus(codeProducts.value().times(atoms)).toDoubles();
        double[] values = atoms.toDoubles();
        // Each row is an atom's old value less its new one, by which the pulls on the later atoms are corrected.
        double[][] changes = new double[units][length];
        for (int unit = 0; unit < units && damping > 0; unit++) {
            double[] old = Arrays.copyOfRange(values, unit * length, (unit + 1) * length);
            double[] moved = Arrays.copyOfRange(pulls, unit * length, (unit + 1) * length);
            Vectors.addScaled(moved, Arrays.copyOfRange(products, unit * units, unit * units + unit), changes, unit);
            Vectors.addScaled(moved, products[unit * units + unit] + damping, old);
            double norm = Math.sqrt(Vectors.dot(moved, moved));
            for (int i = 0; i < length && norm > 0; i++) {
                values[unit * length + i] = moved[i] / norm;
                changes[unit][i] = old[i] - moved[i] / norm;
            }
        }
        return atoms.kernels().matrix(values, units, length);
    }

    @Override
    public INDArray state() {
        ArrayBridge arrays = codeProducts.value().kernels().arrays();
        return Nd4j.concat(
                0,
                predictor.state().reshape(-1),
                arrays.toArray(codeProducts.value()).reshape(-1),
                arrays.toArray(sampleProducts.value()).reshape(-1));
    }

    @Override
    public void restore(INDArray state) {
        long start = predictor.state().length();
        predictor.restore(state.reshape(-1).get(NDArrayIndex.interval(0, start)));
        for (Variable sums : List.of(codeProducts, sampleProducts)) {
            Matrix old = sums.value();
            sums.set(old.kernels().arrays().read(state, start, old.rows(), old.columns()));
            start += (long) old.rows() * old.columns();
        }
    }
}
