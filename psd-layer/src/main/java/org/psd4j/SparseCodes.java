package org.psd4j;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Support;
import org.psd4j.internal.kernel.Vectors;

/**
 * Codes as the indices and values of their non-zero units, one row for each sample or, from a convolutional layer, for
 * each position of each image. Instances are immutable. Values are floats, whatever the network's type.
 */
public final class SparseCodes {
    private final int units;
    private final int[][] indices;
    private final float[][] values;

    /** Makes rows that {@link #set} has yet to fill. */
    SparseCodes(int rows, int units) {
        this.units = units;
        indices = new int[rows][];
        values = new float[rows][];
    }

    /**
     * Takes the non-zero values of a matrix.
     *
     * @param dense [rows, units]
     * @return a row for each of its rows
     * @throws IllegalArgumentException if it is not a matrix
     */
    public static SparseCodes of(INDArray dense) {
        if (dense.rank() != 2 || dense.isEmpty()) {
            throw new IllegalArgumentException(
                    "Expected codes of [rows, units] but got " + Arrays.toString(dense.shape()) + ".");
        }
        SparseCodes codes = new SparseCodes(dense.rows(), dense.columns());
        Kernels kernels = Kernels.forType(DataType.FLOAT);
        INDArray batch = kernels.arrays().contiguous(dense);
        kernels.chunks()
                .forEach(
                        codes.rows(),
                        kernels.chunks().size(codes.units),
                        (from, to) -> codes.set(from, kernels.arrays().samples(batch, from, to)));
        return codes;
    }

    /** {@return the number of code vectors} */
    public int rows() {
        return indices.length;
    }

    /** {@return the length of a code vector} */
    public int units() {
        return units;
    }

    /** {@return the units that are not zero in a row, in ascending order} */
    public int[] indices(int row) {
        return indices[row].clone();
    }

    /** {@return the values of a row's {@link #indices}} */
    public float[] values(int row) {
        return values[row].clone();
    }

    /** {@return how many values are not zero, in all rows} */
    public long nonZeros() {
        return Arrays.stream(indices).mapToLong(row -> row.length).sum();
    }

    /** {@return a value for every unit of a row} */
    public float[] toDense(int row) {
        float[] dense = new float[units];
        for (int i = 0; i < indices[row].length; i++) {
            dense[indices[row][i]] = values[row][i];
        }
        return dense;
    }

    /** {@return floats of [rows, units]} */
    public INDArray toDense() {
        return Nd4j.createFromArray(
                IntStream.range(0, rows()).mapToObj(this::toDense).toArray(float[][]::new));
    }

    /**
     * Keeps each row's largest magnitudes; of equals, the first.
     *
     * @return codes with at most {@code count} values in a row
     * @throws IllegalArgumentException if the count is below 1
     */
    public SparseCodes largest(int count) {
        if (count < 1) {
            throw new IllegalArgumentException("At least 1 value must be kept, but got " + count + ".");
        }
        if (Arrays.stream(indices).allMatch(row -> row.length <= count)) {
            return this;
        }
        SparseCodes kept = new SparseCodes(rows(), units);
        Kernels kernels = Kernels.forType(DataType.FLOAT);
        kernels.chunks().forEach(rows(), 16, (from, to) -> {
            for (int row = from; row < to; row++) {
                int[] held = indices[row];
                double[] own = doubles(row);
                int[] places = IntStream.range(0, held.length).toArray();
                if (held.length > count) {
                    Matrix all = kernels.row(own);
                    places = kernels.sparse()
                            .largest(
                                    all,
                                    all.scaled(0),
                                    kernels.filled(1, own.length, 1),
                                    true,
                                    Support.empty(1, own.length),
                                    count)
                            .indices();
                }
                kept.set(
                        row,
                        Arrays.stream(places).map(place -> held[place]).toArray(),
                        Arrays.stream(places).mapToDouble(place -> own[place]).toArray());
            }
        });
        return kept;
    }

    double[] doubles(int row) {
        return Vectors.generate(values[row].length, i -> values[row][i]);
    }

    /** Fills the rows from {@code first} on. */
    void set(int first, Codes codes) {
        double[] all = codes.values().toDoubles();
        int width = codes.values().columns();
        for (int row = 0; row < codes.values().rows(); row++) {
            int[] held = new int[width];
            for (int column = 0; column < width; column++) {
                held[column] = codes.unitAt(row, column);
            }
            set(first + row, held, Arrays.copyOfRange(all, row * width, (row + 1) * width));
        }
    }

    /** Fills a row from units in any order, leaving out zeros. */
    void set(int row, int[] held, double[] heldValues) {
        long[] entries = new long[held.length];
        int count = 0;
        for (int i = 0; i < held.length; i++) {
            float value = (float) heldValues[i];
            if (value != 0) {
                entries[count++] =
                        (long) held[i] << Integer.SIZE | Integer.toUnsignedLong(Float.floatToRawIntBits(value));
            }
        }
        Arrays.sort(entries, 0, count);
        indices[row] = new int[count];
        values[row] = new float[count];
        for (int i = 0; i < count; i++) {
            indices[row][i] = (int) (entries[i] >> Integer.SIZE);
            values[row][i] = Float.intBitsToFloat((int) entries[i]);
        }
    }
}
