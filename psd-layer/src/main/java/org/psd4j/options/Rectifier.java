package org.psd4j.options;

/** What a layer does to the sign of the predicted codes. Pretraining always sees them signed. */
public enum Rectifier {
    /** Leaves the codes signed. */
    NONE,
    /** Takes absolute values. */
    ABS,
    /** Gives every unit's max(z, 0), then every unit's max(−z, 0): two outputs a unit. */
    SPLIT
}
