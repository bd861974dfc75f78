package org.psd4j.internal.training;

/** How pretraining moves the dictionary. */
public enum DictionaryUpdate {
    /** By the same optimiser as the predictor. */
    GRADIENT,
    /** See {@link RunningSums}. */
    RUNNING_SUMS,
    /** Not at all: the predictor is regressed on its exact codes. */
    NONE
}
