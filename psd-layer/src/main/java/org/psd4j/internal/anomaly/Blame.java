package org.psd4j.internal.anomaly;

import java.util.List;
import java.util.stream.IntStream;
import org.psd4j.internal.kernel.Vectors;

/**
 * Finds the channel that lowers a sample's residual most when its values are left free and the atom is chosen afresh.
 * That residual is the one of the sample and the atom with the channel's {@link Span} projected out of both.
 */
final class Blame {
    private final List<Span> channels;
    private final int outputs;
    /** [channels, atoms]: each atom's squared length outside a channel's span. */
    private final double[][] remainders;
    /** [atoms]: the least of each atom's remainders. */
    private final double[] leastRemainders;
    /** [atoms]: the greatest length of each atom within one channel's span. */
    private final double[] reaches;

    /** A channel, and how much of the sample's squared length it explains together with an atom. */
    private record Suspect(int channel, double explained) {}

    /** Takes each channel's span, which is empty if all of its values are missing, and the atoms' squared lengths. */
    Blame(List<Span> channels, double[] squaredLengths) {
        this.channels = channels;
        outputs = channels.get(0).outputs();
        remainders =
                channels.stream().map(span -> span.remainders(squaredLengths)).toArray(double[][]::new);
        leastRemainders = squaredLengths.clone();
        for (double[] ofChannel : remainders) {
            for (int atom = 0; atom < ofChannel.length; atom++) {
                leastRemainders[atom] = Math.min(leastRemainders[atom], ofChannel[atom]);
            }
        }
        reaches = Vectors.generate(
                squaredLengths.length, atom -> Math.sqrt(squaredLengths[atom] - leastRemainders[atom]));
    }

    /** Returns the channel to blame for a mapped sample whose nearest atom is known, or −1 if all are missing. */
    int channel(double[] mapped, int nearest) {
        double[][] along =
                channels.stream().map(span -> span.coordinates(mapped)).toArray(double[][]::new);
        double toBeat = best(mapped, along, new int[] {nearest}).explained();
        // By Cauchy–Schwarz, freeing a channel raises an atom's response by at most the product of their lengths in its
        // span. That rules out most of a large dictionary.
        double longest = Math.sqrt(Vectors.largestMagnitude(
                Vectors.generate(along.length, channel -> Vectors.dot(along[channel], along[channel]))));
        int[] rivals = IntStream.range(0, reaches.length)
                .filter(atom -> {
                    double bound = Math.max(0, mapped[outputs + atom] + longest * reaches[atom]);
                    return atom == nearest || bound * bound >= (toBeat - longest * longest) * leastRemainders[atom];
                })
                .toArray();
        return best(mapped, along, rivals).channel();
    }

    private Suspect best(double[] mapped, double[][] along, int[] atoms) {
        Suspect best = new Suspect(-1, Double.NEGATIVE_INFINITY);
        double[] responses = new double[atoms.length];
        for (int channel = 0; channel < along.length; channel++) {
            for (int i = 0; i < atoms.length; i++) {
                responses[i] = mapped[outputs + atoms[i]];
            }
            for (int step = 0; step < along[channel].length; step++) {
                double[] direction = channels.get(channel).basis().get(step);
                for (int i = 0; i < atoms.length; i++) {
                    responses[i] -= along[channel][step] * direction[outputs + atoms[i]];
                }
            }
            double byAtom = 0;
            for (int i = 0; i < atoms.length; i++) {
                double explained = NearestAtom.explained(responses[i], remainders[channel][atoms[i]]);
                if (explained > byAtom) {
                    byAtom = explained;
                }
            }
            double explained = Vectors.dot(along[channel], along[channel]) + byAtom;
            if (along[channel].length > 0 && explained > best.explained()) {
                best = new Suspect(channel, explained);
            }
        }
        return best;
    }
}
