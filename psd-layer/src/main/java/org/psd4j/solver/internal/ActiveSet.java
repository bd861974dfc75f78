package org.psd4j.solver.internal;

import java.util.Arrays;
import org.psd4j.internal.kernel.Vectors;

/** The atoms in use, in the order that they joined, with the factor of their Gram matrix kept up to date. */
final class ActiveSet {
    private final Gram gram;
    private final int[] atoms;
    private final boolean[] members;
    private final Cholesky factor = new Cholesky();

    ActiveSet(Gram gram) {
        this.gram = gram;
        this.atoms = new int[gram.atoms()];
        this.members = new boolean[gram.atoms()];
    }

    int size() {
        return factor.size();
    }

    int atom(int position) {
        return atoms[position];
    }

    /** Returns the strongest atom that is not in use, or -1 if none exceeds the floor. */
    int strongestOutside(GramProblem problem, double[] correlations, double floor) {
        int strongest = -1;
        double largest = floor;
        for (int atom = 0; atom < correlations.length; atom++) {
            if (problem.strength(correlations[atom]) > largest && !members[atom]) {
                largest = problem.strength(correlations[atom]);
                strongest = atom;
            }
        }
        return strongest;
    }

    /** The same for the atom at the smallest angle to the residual, so that none wins for its length alone. */
    int mostAlignedOutside(GramProblem problem, double[] correlations, double[] inverseLengths) {
        double floor = problem.threshold() + problem.slack();
        int best = -1;
        double largest = 0;
        for (int atom = 0; atom < correlations.length; atom++) {
            double strength = problem.strength(correlations[atom]);
            if (strength * inverseLengths[atom] > largest && strength > floor && !members[atom]) {
                largest = strength * inverseLengths[atom];
                best = atom;
            }
        }
        return best;
    }

    /** Adds an atom, or returns false if it is a combination of those in use. */
    boolean add(int atom) {
        double[] entries = Arrays.copyOf(gather(gram.row(atom)), size() + 1);
        entries[size()] = gram.row(atom)[atom];
        atoms[size()] = atom;
        members[atom] = factor.append(entries);
        return members[atom];
    }

    void remove(int position) {
        members[atoms[position]] = false;
        System.arraycopy(atoms, position + 1, atoms, position, size() - position - 1);
        factor.remove(position);
    }

    /** Picks the members' values out of an array that has one for every atom. */
    double[] gather(double[] values) {
        double[] gathered = new double[size()];
        for (int position = 0; position < gathered.length; position++) {
            gathered[position] = values[atoms[position]];
        }
        return gathered;
    }

    /** Solves the members' Gram system for the given right side. */
    double[] solve(double[] rightSide) {
        double[] solution = rightSide.clone();
        factor.solve(solution);
        return solution;
    }

    /** Writes c − Gz, each atom's correlation with the residual, for a code that uses the members alone. */
    void residualCorrelations(double[] correlations, double[] code, double[] out) {
        double[] factors = new double[size()];
        double[][] rows = new double[factors.length][];
        for (int position = 0; position < factors.length; position++) {
            factors[position] = -code[atoms[position]];
            rows[position] = gram.row(atoms[position]);
        }
        System.arraycopy(correlations, 0, out, 0, out.length);
        Vectors.addScaled(out, factors, rows, factors.length);
    }
}
