package org.psd4j.internal.predictor;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.psd4j.internal.kernel.Derivative;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Vectors;

/**
 * Divides each centred patch by √(its variance + floor²), as Coates, Lee and Ng (2011) do. The floor keeps the noise
 * of flat patches from being amplified.
 *
 * @param group how many neighbouring values of a patch share a mean
 */
public record PatchNormalization(int group, double floor) {
    /** The floor is this share of the root mean square of the centred training patches. */
    public static final double FLOOR_SHARE = 0.1;

    /** Returns what each patch is multiplied by. */
    public double[] factors(Rows patches) {
        return Vectors.map(patches.variances(group), variance -> {
            double divisor = Math.sqrt(variance + floor * floor);
            return divisor > 0 ? 1 / divisor : 0;
        });
    }

    /** Scales the patches and leaves their means in, since centred filters do not see those. */
    public Rows scaled(Rows patches) {
        return patches.scaleRows(factors(patches));
    }

    /** Traces a predictor with centred filters on the scaled patches. The floor's gradient follows its own. */
    Predictor.Trace trace(Rows patches, Function<Rows, Predictor.Trace> predictor) {
        double[] factors = factors(patches);
        Matrix normalized = patches.dense().centredGroups(group).scaleRows(factors);
        Predictor.Trace inner = predictor.apply(normalized);
        Function<Matrix, Predictor.Backward> derivative = gradient -> {
            Predictor.Backward backward = inner.backward(gradient);
            Matrix onNormalized = backward.inputs().get();
            double[] alignment = onNormalized.rowDots(normalized);
            double onFloor = -floor * Vectors.dot(alignment, Vectors.map(factors, factor -> factor * factor));
            List<Derivative> parameters = new ArrayList<>(backward.parameters());
            parameters.add(normalized.kernels().filled(1, 1, onFloor));
            return new Predictor.Backward(
                    parameters,
                    () -> onNormalized
                            .plus(-1.0 / normalized.columns(), normalized.scaleRows(alignment))
                            .scaleRows(factors));
        };
        return new Predictor.Trace(inner.codes(), derivative, () -> 0);
    }
}
