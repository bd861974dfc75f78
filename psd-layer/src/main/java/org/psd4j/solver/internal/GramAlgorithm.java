package org.psd4j.solver.internal;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Penalty;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.spi.Workers;

/** Runs a one-signal method over a batch, in double precision. Signals without gaps share one Gram matrix. */
final class GramAlgorithm {

    private final double[][] byInput;
    private final double[][] squares;
    private final Gram shared;
    private final double[] sharedInverseLengths;

    GramAlgorithm(Matrix atoms) {
        byInput = Vectors.rows(atoms.transposed());
        squares = Arrays.stream(byInput)
                .map(row -> Vectors.map(row, value -> value * value))
                .toArray(double[][]::new);
        double[] all = Vectors.generate(byInput.length, input -> 1);
        shared = gram(all);
        sharedInverseLengths = inverseLengths(all);
    }

    /**
     * Solves for a penalty that has {@link Norm#unitWeights}.
     *
     * @param known 0 for each gap, where the signals hold zeros, and otherwise 1
     */
    InnerLoop.Result solve(
            GramProblem.Method method, Matrix signals, @Nullable Matrix known, Penalty penalty, Stopping stopping) {
        double[][] values = Vectors.rows(signals);
        double[][] masks = known == null ? null : Vectors.rows(known);
        int units = shared.atoms();
        // In terms of wⱼzⱼ, a weighted penalty is the plain one, on atoms that are divided by their weights.
        double[] weights = Vectors.generate(units, penalty.norm().unitWeights().orElseThrow());
        UnaryOperator<Gram> withPenalty = gram -> penalty.isPlain() ? gram : penalised(gram, weights, penalty.ridge());
        Gram unmasked = withPenalty.apply(shared);
        double[] codes = new double[values.length * units];
        AtomicInteger unconverged = new AtomicInteger();
        Workers.forEachChunk(values.length, 1, (row, unused) -> {
            Gram gram = masks == null ? unmasked : withPenalty.apply(gram(masks[row]));
            double[] correlations = combined(byInput, values[row]);
            if (!penalty.isPlain()) {
                Arrays.setAll(correlations, unit -> correlations[unit] / weights[unit]);
            }
            double[] code = new double[units];
            GramProblem problem = new GramProblem(
                    gram,
                    correlations,
                    () -> masks == null ? sharedInverseLengths : inverseLengths(masks[row]),
                    penalty.lambda() / 2,
                    penalty.nonNegative(),
                    stopping.tolerance() * Vectors.largestMagnitude(correlations),
                    stopping.maxIterations());
            if (!method.solve(problem, code)) {
                unconverged.incrementAndGet();
            }
            for (int unit = 0; unit < units; unit++) {
                codes[row * units + unit] = code[unit] / weights[unit];
            }
        });
        return new InnerLoop.Result(signals.kernels().matrix(codes, values.length, units), unconverged.get());
    }

    private Gram gram(double[] known) {
        int[] inputs = IntStream.range(0, known.length)
                .filter(input -> known[input] != 0)
                .toArray();
        double[][] rows =
                Arrays.stream(inputs).mapToObj(input -> byInput[input]).toArray(double[][]::new);
        return new Gram(byInput[0].length, atom -> combined(rows, Vectors.generate(rows.length, at -> rows[at][atom])));
    }

    private static Gram penalised(Gram plain, double[] weights, double ridge) {
        return new Gram(weights.length, atom -> {
            double[] row = plain.row(atom);
            return Vectors.generate(
                    row.length, other -> (row[other] + (other == atom ? ridge : 0)) / (weights[atom] * weights[other]));
        });
    }

    private double[] inverseLengths(double[] known) {
        return Vectors.map(combined(squares, known), square -> square > 0 ? 1 / Math.sqrt(square) : 0);
    }

    private double[] combined(double[][] rows, double[] factors) {
        double[] sums = new double[byInput[0].length];
        Vectors.addScaled(sums, factors, rows, rows.length);
        return sums;
    }
}
