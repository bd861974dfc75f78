package org.psd4j.internal.anomaly;

import java.util.Arrays;
import org.psd4j.internal.kernel.Vectors;

/**
 * Measures how far a sample x is from the nearest of some unit atoms b. With u = xA + c, the score is the root mean
 * square of u − zb for the best atom and the best z ≥ 0. Instances are immutable.
 *
 * <p>Blame goes to the channel which, when its values are left free, lowers that residual most. Freeing a channel moves
 * u within the span of the channel's rows of A, so the residual is that of u and b with the span projected out.
 */
public final class NearestAtom {
    /** An atom with less than this outside a channel's span explains nothing there but rounding. */
    private static final double LEAST_SQUARED_LENGTH = 1e-9;

    private final double[][] map;
    private final double[] offset;
    private final double[][] atoms;
    private final int steps;
    /** Like the map, but with each channel's rows orthonormal. */
    private final double[][] bases;
    /** [inputs, atoms]: each atom's coordinates in the bases. */
    private final double[][] coordinates;
    /** [channels, atoms]: each atom's squared length outside a channel's span. */
    private final double[][] remainders;

    /** A score, and the channel that best accounts for it. */
    public record Finding(double score, int channel) {}

    /**
     * Keeps the arrays, and normalises the atoms in place.
     *
     * @param map A, [inputs, outputs], with each channel's inputs side by side
     * @param offset c, [outputs]
     * @param atoms [atoms, outputs]
     */
    public NearestAtom(double[][] map, double[] offset, double[][] atoms, int channels) {
        this.map = map;
        this.offset = offset;
        this.atoms = atoms;
        Arrays.setAll(atoms, atom -> unit(atoms[atom]));
        steps = map.length / channels;
        bases = new double[map.length][];
        coordinates = new double[map.length][];
        remainders = new double[channels][];
        Arrays.setAll(remainders, channel -> Vectors.generate(atoms.length, atom -> 1));
        for (int input = 0; input < map.length; input++) {
            double[] direction = map[input].clone();
            for (int earlier = input - input % steps; earlier < input; earlier++) {
                Vectors.addScaled(direction, -Vectors.dot(direction, bases[earlier]), bases[earlier]);
            }
            bases[input] = unit(direction);
            coordinates[input] = responses(bases[input]);
            Vectors.addScaled(remainders[input / steps], -1, Vectors.map(coordinates[input], value -> value * value));
        }
    }

    /** Scores a sample of [inputs]. One so large that its square overflows scores infinity. */
    public Finding examine(double[] sample) {
        double[] mapped = offset.clone();
        for (int input = 0; input < map.length; input++) {
            Vectors.addScaled(mapped, sample[input], map[input]);
        }
        double energy = Vectors.dot(mapped, mapped);
        if (!Double.isFinite(energy)) {
            return new Finding(Double.POSITIVE_INFINITY, largest(Vectors.map(sample, Math::abs)) / steps);
        }
        double[] responses = responses(mapped);
        double best = Math.max(0, responses[largest(responses)]);
        return new Finding(
                Math.sqrt(Math.max(0, energy - best * best) / map.length),
                largest(Vectors.generate(remainders.length, channel -> explainedIfFree(channel, mapped, responses))));
    }

    private double explainedIfFree(int channel, double[] mapped, double[] responses) {
        double byChannel = 0;
        double[] outside = responses.clone();
        for (int input = channel * steps; input < (channel + 1) * steps; input++) {
            double along = Vectors.dot(bases[input], mapped);
            byChannel += along * along;
            Vectors.addScaled(outside, -along, coordinates[input]);
        }
        double byAtom = 0;
        for (int atom = 0; atom < atoms.length; atom++) {
            if (outside[atom] > 0 && remainders[channel][atom] > LEAST_SQUARED_LENGTH) {
                byAtom = Math.max(byAtom, outside[atom] * outside[atom] / remainders[channel][atom]);
            }
        }
        return byChannel + byAtom;
    }

    private double[] responses(double[] vector) {
        return Vectors.generate(atoms.length, atom -> Vectors.dot(atoms[atom], vector));
    }

    private static double[] unit(double[] vector) {
        double length = Math.sqrt(Vectors.dot(vector, vector));
        return Vectors.map(vector, value -> value / length);
    }

    private static int largest(double[] values) {
        int largest = 0;
        for (int i = 1; i < values.length; i++) {
            largest = values[i] > values[largest] ? i : largest;
        }
        return largest;
    }
}
