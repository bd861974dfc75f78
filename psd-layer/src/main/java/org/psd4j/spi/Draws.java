package org.psd4j.spi;

import java.util.SplittableRandom;

/** Random draws that follow from their coordinates alone, so that a run repeats, and resumes, exactly. */
public final class Draws {
    private Draws() {}

    /** {@return a generator for coordinates such as (seed, layer, step)} */
    public static SplittableRandom at(long... coordinates) {
        long state = 0;
        for (long coordinate : coordinates) {
            state = new SplittableRandom(state ^ coordinate).nextLong();
        }
        return new SplittableRandom(state);
    }

    /** {@return the numbers below {@code count}, shuffled} */
    public static int[] permutation(int count, SplittableRandom random) {
        int[] order = new int[count];
        for (int i = 0; i < count; i++) {
            int other = random.nextInt(i + 1);
            order[i] = order[other];
            order[other] = i;
        }
        return order;
    }
}
