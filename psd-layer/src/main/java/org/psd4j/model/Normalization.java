package org.psd4j.model;

/** How raw samples are shifted and scaled before a network sees them. */
public enum Normalization {
    /** Leaves the values as they are. */
    NONE,
    /** Subtracts each feature's mean, or each channel's from a signal. */
    CENTER,
    /** Subtracts one mean and divides by one deviation, both over all features. */
    GLOBAL,
    /**
     * Gives each feature, or each channel of a signal, zero mean and unit deviation. A feature that has one value in
     * nine samples out of ten is divided by its range instead, or by a multiple of it if very few samples differ.
     */
    COLUMN,
    /** Gives each sample zero mean and unit deviation. */
    SAMPLE
}
