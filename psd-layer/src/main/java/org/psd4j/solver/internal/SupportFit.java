package org.psd4j.solver.internal;

import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.SparseMatrix;
import org.psd4j.internal.kernel.Support;
import org.psd4j.internal.kernel.Vectors;

/** Least squares on a few of a dictionary's atoms. It needs no Gram matrix of them all, so it suits any width.
 *
 * @param known as in {@link LinearMap#masked}, or null if no target has gaps
 */
public record SupportFit(
        Matrix atoms, boolean nonNegative, @Nullable Matrix known) {
    private static final int ROWS_PER_CHUNK = 16;
    private static final double TOLERANCE = 1e-9;

    public SupportFit(Matrix atoms, boolean nonNegative) {
        this(atoms, nonNegative, null);
    }

    /** Minimises ‖y − Bz‖² + α‖z − F‖² for each row, over the units that its prediction F holds. */
    public SparseMatrix fit(SparseMatrix prediction, Matrix targets, double alpha) {
        Support support = prediction.support();
        int active = support.active();
        double[] values = prediction
                .correlations(targets, atoms)
                .values()
                .plus(alpha, prediction.values())
                .toDoubles();
        atoms.kernels().chunks().forEach(support.rows(), ROWS_PER_CHUNK, (from, to) -> {
            for (int row = from; row < to; row++) {
                double[] pull = Arrays.copyOfRange(values, row * active, (row + 1) * active);
                System.arraycopy(
                        solve(gram(seenBy(row, support.row(row)), alpha), pull, nonNegative),
                        0,
                        values,
                        row * active,
                        active);
            }
        });
        return prediction.with(atoms.kernels().matrix(values, support.rows(), active));
    }

    /** Returns the values on the given units that best rebuild one row of the targets. */
    public double[] fit(int[] units, Matrix targets, int row) {
        Matrix chosen = seenBy(row, units);
        return solve(
                gram(chosen, 0),
                targets.rowRange(row, row + 1).timesTransposed(chosen).toDoubles(),
                nonNegative);
    }

    private Matrix seenBy(int row, int[] units) {
        return known == null ? atoms.select(units) : atoms.select(units).timesRow(known.rowRange(row, row + 1));
    }

    /** Orthogonal matching pursuit: adds the atom most aligned with each residual and refits, {@code active} times. */
    public SparseMatrix pursue(Matrix targets, int active) {
        Kernels kernels = atoms.kernels();
        Matrix zeros = kernels.filled(1, atoms.rows(), 0);
        // Dividing by an atom's length keeps long atoms from winning for their length alone.
        Matrix inverseLengths =
                kernels.row(Vectors.map(atoms.rowDots(atoms), square -> square > 0 ? 1 / Math.sqrt(square) : 0));
        SparseMatrix codes = null;
        for (int count = 1; count <= active; count++) {
            SparseMatrix before = codes;
            codes = kernels.memory().scoped(() -> {
                Matrix residual = before == null ? targets : targets.minus(before.times(atoms));
                Support taken = before == null ? Support.empty(targets.rows(), atoms.rows()) : before.support();
                Support support = kernels.sparse()
                        .strongest(residual, atoms, zeros, inverseLengths, !nonNegative, taken, 1)
                        .support();
                SparseMatrix fitted =
                        fit(new SparseMatrix(support, kernels.filled(targets.rows(), support.active(), 0)), targets, 0);
                return fitted.with(fitted.values().detached());
            });
        }
        return Objects.requireNonNull(codes);
    }

    /** Minimises ½zᵀGz − pullᵀz. An atom that is a combination of earlier ones gets zero. */
    public static double[] solve(double[][] gram, double[] pull, boolean nonNegative) {
        Gram rows = new Gram(gram.length, atom -> gram[atom]);
        ActiveSet independent = new ActiveSet(rows);
        IntStream.range(0, pull.length).forEach(independent::add);
        double[] fit = independent.solve(independent.gather(pull));
        double[] code = new double[pull.length];
        if (nonNegative && (fit.length < pull.length || Arrays.stream(fit).anyMatch(value -> value < 0))) {
            double slack = TOLERANCE * Vectors.largestMagnitude(pull);
            FeatureSign.solve(
                    new GramProblem(
                            rows,
                            pull,
                            () -> Vectors.generate(pull.length, atom -> 1),
                            0,
                            true,
                            slack,
                            10 * pull.length),
                    code);
        } else {
            IntStream.range(0, fit.length).forEach(position -> code[independent.atom(position)] = fit[position]);
        }
        return code;
    }

    /** The diagonal also gains a few roundings' worth, or nearly dependent atoms would get huge, opposed values. */
    private static double[][] gram(Matrix chosen, double alpha) {

        double ridge = 8 * (chosen.kernels().dataType() == DataType.DOUBLE ? Math.ulp(1.0) : Math.ulp(1f));
        double[][] gram = Vectors.rows(chosen.gram());
        for (int row = 0; row < gram.length; row++) {
            gram[row][row] += alpha + ridge * gram[row][row];
        }
        return gram;
    }
}
