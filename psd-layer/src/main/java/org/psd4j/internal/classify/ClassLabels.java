package org.psd4j.internal.classify;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Vectors;

/**
 * Each sample's class, as an index below the number of classes.
 *
 * @param shares how much of the loss each sample makes up; they sum to 1
 */
record ClassLabels(int[] indices, int classes, double[] shares) {
    ClassLabels(int[] indices, int classes) {
        this(indices, classes, Vectors.generate(indices.length, any -> 1.0 / indices.length));
    }

    static ClassLabels of(INDArray oneHot) {
        double[][] rows = oneHot.castTo(DataType.DOUBLE).toDoubleMatrix();
        int[] indices = new int[rows.length];
        for (int sample = 0; sample < rows.length; sample++) {
            double[] row = rows[sample];
            int[] marked = IntStream.range(0, row.length)
                    .filter(column -> row[column] != 0)
                    .toArray();
            if (marked.length != 1 || row[marked[0]] != 1) {
                throw new IllegalArgumentException(
                        "Labels must be one-hot, but row %d is %s.".formatted(sample, Arrays.toString(row)));
            }
            indices[sample] = marked[0];
        }
        return new ClassLabels(indices, rows[0].length);
    }

    int samples() {
        return indices.length;
    }

    ClassLabels select(int[] samples) {
        return new ClassLabels(
                Arrays.stream(samples).map(sample -> indices[sample]).toArray(), classes);
    }

    /** Counts the rows of scores that are highest at the right class. */
    int correct(double[] scores) {
        int correct = 0;
        for (int sample = 0; sample < indices.length; sample++) {
            int best = 0;
            for (int c = 1; c < classes; c++) {
                best = scores[sample * classes + c] > scores[sample * classes + best] ? c : best;
            }
            correct += best == indices[sample] ? 1 : 0;
        }
        return correct;
    }
}
