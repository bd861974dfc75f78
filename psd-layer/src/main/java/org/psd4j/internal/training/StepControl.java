package org.psd4j.internal.training;

import java.io.Serializable;

/**
 * Where a step stands in its run.
 *
 * @param damping the share of the updater's step that is taken
 * @param mayRestart false when too little of the run is left to train a new unit
 */
public record StepControl(int epoch, double damping, boolean mayRestart) implements Serializable {}
