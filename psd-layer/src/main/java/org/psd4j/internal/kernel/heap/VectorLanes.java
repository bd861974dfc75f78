package org.psd4j.internal.kernel.heap;

import java.util.function.IntSupplier;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The vectors of this machine. No method of a vector class takes or returns one: the compiler may decline to inline it,
 * and then boxes every vector that crosses, at several times the cost.
 */
final class VectorLanes implements IntSupplier {
    static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    static final VectorSpecies<Integer> INTS = SPECIES.withLanes(int.class);

    @Override
    public int getAsInt() {
        return SPECIES.length();
    }
}
