package org.psd4j.model;

/** How raw samples are shifted and scaled before a network sees them. */
public enum Normalization {
    NONE,
    /** Subtracts each feature's mean. */
    CENTER,
    /** Subtracts one mean and divides by one deviation, both over all features. */
    GLOBAL,
    /** Gives each feature zero mean and unit deviation. */
    COLUMN,
    /** Gives each sample zero mean and unit deviation. */
    SAMPLE
}
