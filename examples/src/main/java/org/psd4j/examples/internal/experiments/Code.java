package org.psd4j.examples.internal.experiments;

import java.util.function.UnaryOperator;
import org.nd4j.linalg.api.ndarray.INDArray;

/** A way from samples to features and back, one sample a row. */
record Code(UnaryOperator<INDArray> encode, UnaryOperator<INDArray> decode) {}
