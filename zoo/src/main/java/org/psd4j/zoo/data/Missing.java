package org.psd4j.zoo.data;

/** What to do about a table's empty, NA and NaN cells, and an array's NaN. */
public enum Missing {
    /** Stops at the first, and says where it is. */
    REFUSE,
    /** Takes the mean of that column in the training data. A model trained so does the same with later data. */
    MEAN,
    /** For anomaly models: takes whichever value makes the sample least unusual, so that a gap raises no alarm. */
    IGNORE
}
