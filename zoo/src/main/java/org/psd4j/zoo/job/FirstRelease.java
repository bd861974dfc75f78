package org.psd4j.zoo.job;

import org.psd4j.model.Preprocessing;
import org.psd4j.zoo.data.Samples;

/** What release 0.1.0 did differently, so that its checkpoints, which hold a checksum of the scaled data, resume. */
final class FirstRelease {
    private FirstRelease() {}

    /** Scales every column of floats by its deviation, however seldom it moves. */
    static Preprocessing byColumn(Samples samples) {
        double[] origin = samples.read(0).ravel().toDoubleVector();
        double[] sums = new double[origin.length];
        double[] squares = new double[origin.length];
        samples.forEachBatch((batch, from) -> {
            for (double[] row : batch.reshape(batch.size(0), -1).toDoubleMatrix()) {
                for (int column = 0; column < row.length; column++) {
                    sums[column] += row[column] - origin[column];
                    squares[column] += (row[column] - origin[column]) * (row[column] - origin[column]);
                }
            }
        });
        double[] mean = new double[origin.length];
        double[] deviation = new double[origin.length];
        for (int column = 0; column < mean.length; column++) {
            double shift = sums[column] / samples.size();
            double spread = Math.sqrt(Math.max(0, squares[column] / samples.size() - Math.pow(shift, 2)));
            mean[column] = origin[column] + shift;
            deviation[column] = spread > 1e-7 * Math.abs(mean[column]) ? spread : 1;
        }
        return Preprocessing.byColumn(mean, deviation, samples.shape());
    }
}
