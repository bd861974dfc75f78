package org.psd4j.internal.kernel.heap;

import java.util.function.IntSupplier;
import org.psd4j.internal.kernel.Jvm;

/** Says how rows are padded in memory, which depends on the width of this processor's vectors. */
final class Simd {
    static final int LANES = Jvm.hasVectors() ? ((IntSupplier) vectorPart("Lanes")).getAsInt() : 4;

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

    /** Makes the class of this package whose name is "Vector" and then the given one. */
    static Object vectorPart(String name) {
        try {
            return Class.forName(Simd.class.getPackageName() + ".Vector" + name)
                    .getDeclaredConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("The vector kernels are missing from psd-layer.", e);
        }
    }
}
