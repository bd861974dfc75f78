package org.psd4j.internal.stage;

import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Elementwise;
import org.psd4j.internal.kernel.GroupNorm;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.options.Rectifier;

/**
 * What a layer makes of its signed codes, with the derivative.
 *
 * @param groups if given, their lengths take the place of the units
 */
public record Rectification(Rectifier kind, @Nullable GroupNorm groups) {

    /** How many outputs this many units give. */
    public int width(int units) {
        return switch (kind) {
            case NONE, ABS -> groups == null ? units : groups.groups();
            case SPLIT -> 2 * units;
        };
    }

    /** Whether the kernels can apply it in the predictor's own pass. */
    boolean fuses() {
        return groups == null && kind != Rectifier.SPLIT;
    }

    Matrix forward(Matrix codes) {
        return switch (kind) {
            case NONE -> groups == null ? codes : groups.lengths(codes);
            case ABS -> codes.map(Elementwise.ABS);
            case SPLIT -> codes.beside(codes.scaled(-1)).map(Elementwise.POSITIVE_PART);
        };
    }

    Matrix backward(Matrix codes, Matrix gradient) {
        return switch (kind) {
            case NONE -> groups == null ? gradient : groups.backward(codes, gradient);
            case ABS -> gradient.multiplied(codes.map(Elementwise.SIGN));
            case SPLIT -> {
                Matrix live = gradient.multiplied(forward(codes).map(Elementwise.SIGN));
                yield live.columnRange(0, codes.columns()).minus(live.columnRange(codes.columns(), live.columns()));
            }
        };
    }
}
