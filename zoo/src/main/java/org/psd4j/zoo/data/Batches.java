package org.psd4j.zoo.data;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** Puts samples together as batches. It is the only place where series of unequal lengths are padded. */
record Batches(Samples samples) {
    /** About 2 MB of floats a batch, since features may be many times as large. */
    static final int VALUES = 1 << 19;

    private static final int MOST_ROWS = 1024;

    /** Returns how many samples of this many values make a batch. */
    static int sizeFor(long values) {
        return (int) Math.max(2, Math.min(MOST_ROWS, VALUES / values));
    }

    /** Reads samples of any lengths as [rows, channels, steps], with the given value after the end of each. */
    INDArray padded(int[] rows, DataType as, boolean gaps, int steps, double padding) {
        if (Arrays.stream(rows).allMatch(row -> samples.length(row) == steps)) {
            return samples.readUnpadded(rows, as, gaps);
        }
        int channels = samples.input().features();
        double[] values = new double[Math.multiplyExact(rows.length, channels * steps)];
        Arrays.fill(values, padding);
        Map<Integer, List<Integer>> placesByLength =
                IntStream.range(0, rows.length).boxed().collect(Collectors.groupingBy(at -> samples.length(rows[at])));
        placesByLength.forEach((length, places) -> {
            int[] some = places.stream().mapToInt(at -> rows[at]).toArray();
            double[] read = samples.readUnpadded(some, as, gaps).dup('c').data().asDouble();
            for (int line = 0; line < some.length * channels; line++) {
                int start = (places.get(line / channels) * channels + line % channels) * steps;
                System.arraycopy(read, line * length, values, start, length);
            }
        });
        return Nd4j.createFromArray(values).castTo(as).reshape(rows.length, channels, steps);
    }

    /** Hands over the samples in order. Unless they are padded to the full shape, a batch ends where lengths change. */
    void forEach(boolean pad, ObjIntConsumer<INDArray> work) {
        Progress progress = Progress.through(samples);
        for (int from = 0; from < samples.size(); ) {
            int[] rows = rowsFrom(from, pad);
            work.accept(read(rows, pad), from);
            from += rows.length;
            progress.reached(from);
        }
    }

    /**
     * Returns a function's results as the rows of one matrix. If their width turns out to depend on a series' length,
     * this starts again on padded batches, since nothing else would make the rows equally wide.
     */
    INDArray collect(UnaryOperator<INDArray> function, DataType as, boolean pad) {
        INDArray all = Nd4j.empty(as);
        Progress progress = Progress.through(samples);
        for (int from = 0; from < samples.size(); ) {
            int[] rows = rowsFrom(from, pad);
            INDArray batch = read(rows, pad);
            INDArray result = function.apply(batch);
            long width = result.length() / rows.length;
            boolean keepsShorterShape =
                    result.equalShapes(batch) && width < samples.input().values();
            if (!pad && samples.hasOwnLengths() && (keepsShorterShape || (from > 0 && width != all.size(1)))) {
                return collect(function, as, true);
            }
            if (from == 0) {
                all = Nd4j.createUninitialized(as, samples.size(), width);
            }
            all.get(NDArrayIndex.interval(from, from + rows.length), NDArrayIndex.all())
                    .assign(result.reshape('c', rows.length, -1).castTo(as));
            from += rows.length;
            progress.reached(from);
        }
        return all;
    }

    private int[] rowsFrom(int first, boolean pad) {
        int steps = pad ? samples.input().steps() : samples.length(first);
        return IntStream.range(first, samples.size())
                .limit(sizeFor((long) samples.input().features() * steps))
                .takeWhile(row -> pad || samples.length(row) == steps)
                .toArray();
    }

    private INDArray read(int[] rows, boolean pad) {
        return pad ? samples.read(rows) : samples.readUnpadded(rows, samples.type(), false);
    }
}
