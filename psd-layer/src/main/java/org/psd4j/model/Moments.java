package org.psd4j.model;

/** One feature's running statistics. They are summed about its first value, so that a large offset does no harm. */
final class Moments {
    /** A feature is almost constant when at least this share of its values are equal. */
    private static final double ALMOST_CONSTANT = 0.9;

    private long count;
    private double origin;
    private double sum;
    private double squares;
    private double least = Double.POSITIVE_INFINITY;
    private double greatest = Double.NEGATIVE_INFINITY;

    // Boyer and Moore's vote finds a majority in one pass. The matches are counted from when the candidate was chosen.
    private double candidate;
    private long lead;
    private long matches;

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
            matches++;
        } else if (lead > 0) {
            lead--;
        } else {
            candidate = value;
            lead = 1;
            matches = 1;
        }
    }

    double mean() {
        return origin + sum / (double) count;
    }

    double variance() {
        return Math.max(0, squares / (double) count - Math.pow(sum / (double) count, 2));
    }

    /**
     * Returns the standard deviation or, for an almost constant feature, its range. Such a feature's deviation says how
     * seldom it moves and not how far, so dividing by it would make each movement enormous.
     */
    double scale() {
        return (double) matches >= ALMOST_CONSTANT * (double) count ? greatest - least : Math.sqrt(variance());
    }
}
