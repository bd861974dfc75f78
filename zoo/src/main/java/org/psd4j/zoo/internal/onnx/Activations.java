package org.psd4j.zoo.internal.onnx;

import java.util.Objects;
import java.util.stream.Stream;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.activations.impl.ActivationELU;
import org.nd4j.linalg.activations.impl.ActivationGELU;
import org.nd4j.linalg.activations.impl.ActivationLReLU;
import org.nd4j.linalg.activations.impl.ActivationReLU;
import org.nd4j.linalg.activations.impl.ActivationThresholdedReLU;

/** Exports ND4J's activation functions. Where ND4J approximates one, the export uses the same approximation. */
final class Activations {
    private static final String PREFIX = "org.nd4j.linalg.activations.impl.Activation";

    private Activations() {}

    static Value apply(IActivation function, Value x) {
        return switch (function.getClass().getName().replace(PREFIX, "")) {
            case "Identity" -> x;
            case "Cube" -> x.squared().times(x);
            case "ELU" -> x.op("Elu").with("alpha", ((ActivationELU) function).getAlpha());
            case "GELU" -> gelu((ActivationGELU) function, x);
            case "HardSigmoid" -> x.op("HardSigmoid");
            case "HardTanH" -> x.op("Clip", x.constant(-1), x.constant(1));
            case "LReLU" -> x.op("LeakyRelu").with("alpha", ((ActivationLReLU) function).getAlpha());
            case "Mish" -> x.op("Softplus").op("Tanh").times(x);
            case "RationalTanh" -> rationalTanh(x);
            case "RectifiedTanh" -> x.op("Tanh").op("Relu");
            case "ReLU" -> relu((ActivationReLU) function, x);
            case "ReLU6" -> x.op("Clip", x.constant(0), x.constant(6));
            case "SELU" -> x.op("Selu");
            case "Sigmoid" -> x.op("Sigmoid");
            case "Softmax" -> x.op("Softmax");
            case "SoftPlus" -> x.op("Softplus");
            case "SoftSign" -> x.op("Softsign");
            case "Swish" -> x.op("Sigmoid").times(x);
            case "TanH" -> x.op("Tanh");
            case "ThresholdedReLU" ->
                x.op("ThresholdedRelu").with("alpha", ((ActivationThresholdedReLU) function).getTheta());
            default -> throw new UnsupportedPart(function);
        };
    }

    private static Value relu(ActivationReLU function, Value x) {
        if (Stream.of(function.getMax(), function.getThreshold(), function.getNegativeSlope())
                .anyMatch(Objects::nonNull)) {
            throw new UnsupportedPart(function, "a maximum, threshold or slope");
        }
        return x.op("Relu");
    }

    private static Value gelu(ActivationGELU function, Value x) {
        if (function.isPrecise()) {
            throw new UnsupportedPart(function, "precise set");
        }
        return x.times(1.702).op("Sigmoid").times(x);
    }

    /** 1.7159 · sign(y) · (1 − 1 / (1 + |y| + y² + 1.41645 y⁴)), where y is 2x / 3. */
    private static Value rationalTanh(Value x) {
        Value y = x.times(2.0 / 3).op("Abs");
        Value series = y.plus(y.squared()).plus(y.squared().squared().times(1.41645));
        return series.over(series.plus(1)).times(x.op("Sign")).times(1.7159);
    }
}
