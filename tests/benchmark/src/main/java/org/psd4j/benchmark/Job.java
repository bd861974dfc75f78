package org.psd4j.benchmark;

import java.util.Map;
import java.util.function.Supplier;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * A piece of work to time.
 *
 * @param arrays its inputs and weights, by name, for the peers
 * @param work does it once, and returns the result that the peers' must agree with
 */
record Job(Map<String, INDArray> arrays, Supplier<INDArray> work) {}
