package org.psd4j.internal.anomaly;

import java.util.ArrayList;
import java.util.List;
import org.psd4j.internal.kernel.Vectors;

/**
 * The directions in which a mapped sample moves when some of its values are left free, as an orthonormal basis. Every
 * vector holds its {@code outputs} values and then its dot product with each atom, so one subtraction updates both.
 */
record Span(List<double[]> basis, int outputs) {
    /** A direction with less than this share of its squared length outside the others adds only rounding. */
    private static final double LEAST_SHARE = 1e-20;

    static Span empty(int outputs) {
        return new Span(List.of(), outputs);
    }

    /** Returns what the directions add to this span, by Gram–Schmidt. The result is orthogonal to this span. */
    Span addedBy(List<double[]> directions) {
        Span added = new Span(new ArrayList<>(), outputs);
        for (double[] direction : directions) {
            double[] rest = direction.clone();
            removeFrom(rest);
            added.removeFrom(rest);
            double squaredLength = Vectors.dot(rest, rest, outputs);
            if (squaredLength > LEAST_SHARE * Vectors.dot(direction, direction, outputs)) {
                double factor = 1 / Math.sqrt(squaredLength);
                for (int i = 0; i < rest.length; i++) {
                    rest[i] *= factor;
                }
                added.basis.add(rest);
            }
        }
        return added;
    }

    /** Projects this span out of the vector, in place. */
    void removeFrom(double[] vector) {
        for (double[] direction : basis) {
            Vectors.addScaled(vector, -Vectors.dot(direction, vector, outputs), direction);
        }
    }

    double[] coordinates(double[] vector) {
        return Vectors.generate(basis.size(), i -> Vectors.dot(basis.get(i), vector, outputs));
    }

    /** Returns what is left of the atoms' squared lengths once this span is projected out of them. */
    double[] remainders(double[] squaredLengths) {
        double[] remainders = squaredLengths.clone();
        for (double[] direction : basis) {
            for (int atom = 0; atom < remainders.length; atom++) {
                remainders[atom] -= direction[outputs + atom] * direction[outputs + atom];
            }
        }
        return remainders;
    }
}
