package org.psd4j.internal.training;

import java.util.Arrays;
import java.util.List;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;

/** Makes blocks of atoms orthonormal. */
final class Subspaces {

    private Subspaces() {}

    /** Gram and Schmidt's method within each set of rows. A row that repeats earlier ones becomes zero, and so dead. */
    static Matrix orthonormal(Matrix atoms, List<int[]> sets) {
        double[][] rows = Vectors.rows(atoms);
        for (int[] set : sets) {
            for (int place = 0; place < set.length; place++) {
                double[] row = rows[set[place]];
                for (int earlier = 0; earlier < place; earlier++) {
                    Vectors.addScaled(row, -Vectors.dot(row, rows[set[earlier]]), rows[set[earlier]]);
                }
                double length = Math.sqrt(Vectors.dot(row, row));
                Arrays.setAll(row, at -> length > 1e-4 ? row[at] / length : 0);
            }
        }
        return Vectors.matrix(atoms.kernels(), rows);
    }
}
