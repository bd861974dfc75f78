package org.psd4j.model;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Each sample's class. */
record Targets(int[] labels, int classes) {

    static Targets of(INDArray oneHot) {
        double[][] rows = oneHot.castTo(DataType.DOUBLE).toDoubleMatrix();
        int[] labels = new int[rows.length];
        for (int sample = 0; sample < rows.length; sample++) {
            double[] row = rows[sample];
            int[] marked = IntStream.range(0, row.length)
                    .filter(column -> row[column] != 0)
                    .toArray();
            if (marked.length != 1 || row[marked[0]] != 1) {
                throw new IllegalArgumentException(
                        "Labels must be one-hot, but row %d is %s.".formatted(sample, Arrays.toString(row)));
            }
            labels[sample] = marked[0];
        }
        return new Targets(labels, rows[0].length);
    }

    int samples() {
        return labels.length;
    }

    Targets select(int[] samples) {
        return new Targets(Arrays.stream(samples).map(sample -> labels[sample]).toArray(), classes);
    }

    /** How many rows of scores are highest at the right class. */
    int correct(double[] scores) {
        int correct = 0;
        for (int sample = 0; sample < labels.length; sample++) {
            int best = 0;
            for (int c = 1; c < classes; c++) {
                best = scores[sample * classes + c] > scores[sample * classes + best] ? c : best;
            }
            correct += best == labels[sample] ? 1 : 0;
        }
        return correct;
    }
}
