package org.psd4j.internal.kernel.heap;

import java.util.Arrays;
import java.util.List;

/** Makes a kernel that reads an array before writing it give NaN. */
public final class Poison {
    private Poison() {}

    /** Fills the arrays that this thread will be lent next, and returns how many there are. */
    public static int fillReusedArrays() {
        List<float[]> arrays = Arena.spareArrays();
        arrays.forEach(array -> Arrays.fill(array, Float.NaN));
        Arrays.stream(Scratch.values()).forEach(scratch -> Arrays.fill(scratch.atLeast(0), Float.NaN));
        return arrays.size();
    }
}
