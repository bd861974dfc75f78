package org.psd4j.internal.training;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.kernel.ArrayBridge;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.internal.predictor.Predictor;

/**
 * All that pretraining learns by descent.
 *
 * @param parts the filters, bias, gain and atoms (Bᵀ, units × inputs), and then the predictor's extras
 */
public record Weights(List<Matrix> parts) {
    public static final int FILTERS = 0;
    public static final int BIAS = 1;
    public static final int GAIN = 2;
    public static final int ATOMS = 3;

    /** New weights around these atoms, for inputs of unit scale, in a layer with this many units in all. */
    public static Weights initial(Predictor predictor, Matrix atoms, int units, double bias, double gain) {
        Kernels kernels = atoms.kernels();
        double filterLength = predictor.initialFilterLength(atoms.columns(), units);
        List<Matrix> parts = new ArrayList<>(List.of(
                atoms.scaled(filterLength),
                kernels.filled(1, atoms.rows(), bias),
                kernels.filled(1, atoms.rows(), gain),
                atoms));
        predictor
                .extras()
                .forEach(extra -> parts.add(kernels.filled(
                        extra.rows(), atoms.rows(), extra.initial().applyAsDouble(filterLength))));
        return new Weights(parts);
    }

    /** New weights around other atoms, for units that respond to them {@code strength} times as these do to theirs. */
    Weights typical(Matrix others, double strength) {
        int units = atoms().rows();
        double response = strength * Vectors.sum(parts.get(FILTERS).rowDots(atoms()), 0, units) / units;
        return new Weights(IntStream.range(0, parts.size())
                .mapToObj(part -> switch (part) {
                    case FILTERS -> others.scaled(response);
                    case ATOMS -> others;
                    default ->
                        others.kernels()
                                .filled(parts.get(part).rows(), others.rows(), 1.0 / units)
                                .scaleRows(parts.get(part).rowSums());
                })
                .toList());
    }

    /** By how much a part changes when the inputs, and so the codes, become {@code scale} times as large. */
    static double unitOf(int part, double scale) {
        return part == FILTERS ? 1 / scale : part == BIAS || part == ATOMS ? 1 : scale;
    }

    public Matrix atoms() {
        return parts.get(ATOMS);
    }

    /** All but the atoms. */
    public List<Matrix> predictor() {
        return IntStream.range(0, parts.size())
                .filter(part -> part != ATOMS)
                .mapToObj(parts::get)
                .toList();
    }

    /** The weights that do the same to inputs and codes that are {@code scale} times as large. */
    Weights rescaled(double scale) {
        return new Weights(IntStream.range(0, parts.size())
                .mapToObj(part -> parts.get(part).scaled(unitOf(part, scale)))
                .toList());
    }

    /** Returns all the values as one vector. */
    public INDArray flat() {
        ArrayBridge arrays = atoms().kernels().arrays();
        return Nd4j.concat(
                0, parts.stream().map(part -> arrays.toArray(part).reshape(-1)).toArray(INDArray[]::new));
    }

    /** Reads weights of these shapes from a vector that holds their {@link #flat} form at {@code start}. */
    public Weights readLike(INDArray vector, long start) {
        List<Matrix> read = new ArrayList<>();
        long at = start;
        for (Matrix part : parts) {
            read.add(part.kernels().arrays().read(vector, at, part.rows(), part.columns()));
            at += (long) part.rows() * part.columns();
        }
        return new Weights(read);
    }
}
