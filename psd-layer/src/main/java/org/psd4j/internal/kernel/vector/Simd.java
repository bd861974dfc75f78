package org.psd4j.internal.kernel.vector;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The vector shape of this machine. No method in this package takes or returns a vector: the compiler may decline to
 * inline it, and then boxes every vector that crosses, at several times the cost.
 */
final class Simd {
    static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    static final int LANES = SPECIES.length();

    private Simd() {}

    /** The stride of rows with this many columns: whole narrow tiles, so that no loop needs a scalar tail. */
    static int padded(int columns) {
        return (columns + 2 * LANES - 1) / (2 * LANES) * (2 * LANES);
    }

    /** Adds up one stored vector. {@code reduceLanes} is free to choose its order, and changes it once compiled. */
    static double sumLanes(float[] lanes, int at) {
        float even = 0;
        float odd = 0;
        for (int lane = 0; lane < LANES; lane += 2) {
            even += lanes[at + lane];
            odd += lanes[at + lane + 1];
        }
        return even + odd;
    }
}
