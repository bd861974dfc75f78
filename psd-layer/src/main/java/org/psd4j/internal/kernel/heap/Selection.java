package org.psd4j.internal.kernel.heap;

import static org.psd4j.internal.kernel.heap.Simd.LANES;

import java.util.Arrays;

/**
 * Finds the largest few of a row of scores, in order. Sorting would mispredict a branch at nearly every step, so it
 * finds a floor that few more than the wanted scores exceed, and ranks those by counting. It serves one thread.
 */
final class Selection {
    /** With this many scores for each one wanted, most vectors hold no candidate and are worth skipping. */
    private static final int MOSTLY_EMPTY = 4 * LANES;

    private final int count;
    private final int length;
    private final float[] values;
    private final int[] units;
    private final float[] ranks;
    private final boolean[] filled;

    /** Prepares to pick {@code count} of {@code length} scores, which fill whole vectors. */
    Selection(int count, int length) {
        this.count = count;
        this.length = length;
        values = new float[length];
        units = new int[length];
        ranks = new float[length];
        filled = new boolean[count];
    }

    /** Writes the places of the largest scores to {@code out}. Of equals, the first wins. */
    void pick(float[] scores, int[] out, int at) {
        float floor = floor(scores);
        int candidates = gather(scores, floor);
        Loops.ROWS.rank(values, candidates, ranks);
        Arrays.fill(filled, false);
        for (int candidate = 0; candidate < candidates; candidate++) {
            int place = (int) ranks[candidate];
            while (place < count && filled[place]) {
                place++;
            }
            if (place < count) {
                filled[place] = true;
                out[at + place] = units[candidate];
            }
        }
        // Too few exceed the floor only if others tie with it.
        for (int unit = 0, place = candidates; place < count && unit < length; unit++) {
            if (scores[unit] == floor) {
                out[at + place++] = unit;
            }
        }
    }

    /** Takes the maxima of some groups of scores, and returns the largest after the first {@code count}. */
    private float floor(float[] scores) {
        int groups = Simd.padded(2 * count);
        if (2 * groups > length) {
            return Float.NEGATIVE_INFINITY;
        }
        Loops.IMAGES.largest(scores, 0, length / groups, groups, values, 0);
        Loops.ROWS.rank(values, groups, ranks);
        // Equal maxima share a rank, so one that no maximum has stands for the rank before it.
        Arrays.fill(units, 0, count + 1, -1);
        for (int group = 0; group < groups; group++) {
            units[(int) ranks[group]] = group;
        }
        int rank = count;
        while (units[rank] < 0) {
            rank--;
        }
        return values[units[rank]] + 0f; // never −0, which would count as below +0
    }

    /** Collects the scores above the floor, and returns their number. */
    private int gather(float[] scores, float floor) {
        int found = 0;
        int run = length < MOSTLY_EMPTY * count ? length : LANES;
        for (int start = 0; start < length; start = Loops.ROWS.nextAbove(scores, start + run, length, floor)) {
            for (int unit = start; unit < start + run; unit++) {
                values[found] = scores[unit];
                units[found] = unit;
                found += Float.floatToRawIntBits(floor - scores[unit]) >>> 31;
            }
        }
        return found;
    }
}
