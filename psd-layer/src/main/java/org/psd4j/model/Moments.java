package org.psd4j.model;

/** One feature's running statistics. They are summed about its first value, so that a large offset does no harm. */
final class Moments {
    /** A feature is almost constant when at most this share of its values depart from the usual one. */
    private static final double RARE_SHARE = 0.1;
    /** From fewer departures than this, a predictor learns those rows by heart, with weights that ruin new rows. */
    private static final double ENOUGH_DEPARTURES = 32;

    private long count;
    private double origin;
    private double sum;
    private double squares;
    private double least = Double.POSITIVE_INFINITY;
    private double greatest = Double.NEGATIVE_INFINITY;

    // Boyer and Moore's majority vote, in which each departure cancels one vote for the usual value.
    private double candidate;
    private long lead;

    void add(double value) {
        if (count++ == 0) {
            origin = value;
        }
        sum += value - origin;
        squares += (value - origin) * (value - origin);
        least = Math.min(least, value);
        greatest = Math.max(greatest, value);
        if (value == candidate) {
            lead++;
        } else if (lead > 0) {
            lead--;
        } else {
            candidate = value;
            lead = 1;
        }
    }

    double mean() {
        return origin + sum / (double) count;
    }

    double variance() {
        return Math.max(0, squares / (double) count - Math.pow(sum / (double) count, 2));
    }

    /**
     * Returns the standard deviation, unless the feature is almost constant. Its deviation then says how seldom it
     * moves and not how far, and dividing by it would make each departure enormous. Such a feature is scaled by its
     * range, which is widened where there are too few departures to learn from.
     */
    double scale() {
        double departures = (double) (count - lead) / 2;
        if (departures == 0 || departures > RARE_SHARE * (double) count) {
            return Math.sqrt(variance());
        }
        // In a small table a few departures may be a whole class, so fewer are asked of it, unless there are hardly
        // any.
        double enough =
                Math.min(ENOUGH_DEPARTURES, Math.max(RARE_SHARE * (double) count, ENOUGH_DEPARTURES / departures));
        return (greatest - least) * Math.max(1, enough / departures);
    }
}
