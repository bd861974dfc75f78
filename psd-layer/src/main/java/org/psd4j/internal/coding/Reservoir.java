package org.psd4j.internal.coding;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;

/**
 * A uniform sample of bounded size from a stream of rows, kept as floats. It draws how many rows to skip (Li's
 * algorithm L, 1994), so most patches of most images are never copied.
 */
public final class Reservoir {
    private static final int ROWS_AT_ONCE = 1024;

    private final int capacity;
    private final SplittableRandom random;
    private final List<float[]> rows = new ArrayList<>();
    private long seen;
    private long next;
    private double threshold = 1;

    public Reservoir(int capacity, SplittableRandom random) {
        this.capacity = capacity;
        this.random = random;
    }

    public int size() {
        return rows.size();
    }

    public List<float[]> rows() {
        return Collections.unmodifiableList(rows);
    }

    public void offer(Rows candidates) {
        long end = seen + candidates.rows();
        int[] chosen = new int[ROWS_AT_ONCE];
        while (next < end) {
            int count = 0;
            int[] slots = new int[ROWS_AT_ONCE];
            for (; next < end && count < ROWS_AT_ONCE; count++) {
                chosen[count] = (int) (next - seen);
                slots[count] = next < capacity ? (int) next : random.nextInt(capacity);
                advance();
            }
            store(candidates.select(Arrays.copyOf(chosen, count)), slots);
        }
        seen = end;
    }

    /** Returns the rows at places {@code from} up to {@code to} of the given order. */
    public Matrix batch(Kernels kernels, int[] order, int from, int to) {
        int width = rows.get(0).length;
        double[] values = new double[(to - from) * width];
        for (int i = from; i < to; i++) {
            float[] row = rows.get(order[i]);
            for (int column = 0, at = (i - from) * width; column < width; column++) {
                values[at + column] = row[column];
            }
        }
        return kernels.matrix(values, to - from, width);
    }

    private void advance() {
        next++;
        if (next >= capacity) {
            threshold *= StrictMath.pow(1 - random.nextDouble(), 1.0 / capacity);
            next += (long) (StrictMath.log(1 - random.nextDouble()) / StrictMath.log1p(-threshold));
        }
    }

    private void store(Matrix selected, int[] slots) {
        double[] values = selected.toDoubles();
        int width = selected.columns();
        for (int i = 0; i < selected.rows(); i++) {
            if (slots[i] == rows.size()) {
                rows.add(new float[width]);
            }
            float[] row = rows.get(slots[i]);
            for (int column = 0; column < width; column++) {
                row[column] = (float) values[i * width + column];
            }
        }
    }
}
