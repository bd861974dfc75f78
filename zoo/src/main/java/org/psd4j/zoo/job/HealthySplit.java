package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.BitSet;
import org.psd4j.model.AlarmRule;
import org.psd4j.model.AnomalyScorer;
import org.psd4j.spi.Draws;
import org.psd4j.zoo.data.Samples;

/** Healthy samples to train on, and others that set the threshold. The two share no row of a log. */
record HealthySplit(Samples training, Samples heldOut) {
    private static final int MOST_HELD_OUT = 10_000;
    /** Stretches from all over a long log cover its regimes, but each costs the windows that overlap its ends. */
    private static final int MOST_STRETCHES = 10;

    private static final int WINDOW_LENGTHS_PER_STRETCH = 40;

    /**
     * Holds out a quarter, or up to a third if the rate then holds: at random, or in stretches where the order
     * of the samples matters. A log's latest samples are most like those to come, so they are trained on.
     */
    static HealthySplit of(Samples all, AlarmRule alarms, long seed) {
        int size = all.size();
        // The first scores of a stretch only go into the first mean.
        long needed = AnomalyScorer.samplesNeeded(alarms.falseAlarms()) + alarms.smooth() - 1;
        int count = Math.max(Math.min(size / 4, MOST_HELD_OUT), needed <= size / 3 ? (int) needed : 1);
        BitSet held = new BitSet();
        boolean windows = all.input().hasTime() && all.input().reading().sampleRate() == 0;
        if (!windows && alarms.smooth() == 1 && alarms.follow() == 0) {
            Arrays.stream(Draws.permutation(size, Draws.at(seed))).limit(count).forEach(held::set);
        } else {
            int reach = (windows ? all.shape()[1] : 1) + alarms.smooth() - 1;
            int stretches = Math.max(1, Math.min(MOST_STRETCHES, size / reach / WINDOW_LENGTHS_PER_STRETCH));
            for (int stretch = 0; stretch < stretches; stretch++) {
                int start = (int) ((long) stretch * size / stretches);
                held.set(start, start + (count + stretch) / stretches);
            }
        }
        return new HealthySplit(
                all.filter(row -> !held.get(row)
                        && !overlaps(all, row, held.nextSetBit(row))
                        && !overlaps(all, row, held.previousSetBit(row))),
                all.filter(held::get));
    }

    private static boolean overlaps(Samples all, int row, int other) {
        return other >= 0 && all.overlap(row, other);
    }
}
