package org.psd4j.zoo.data;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.model.Input;

/** Cuts the runs of a log into windows of [columns, rows]. The windows are views: each row is stored once. */
final class LogWindows {
    /** Without a group column, the rows are grouped into this many stretches: enough for five folds of each class. */
    private static final int STRETCHES = 25;

    private final Samples rows;
    private final Input input;
    private final int length;
    /** All rows, run after run. */
    private final int[] order;
    /** The place in that order at which each window starts. */
    private final int[] starts;

    LogWindows(Samples rows, List<int[]> runs, int length, int hop) {
        this.rows = rows;
        this.length = length;
        input = new Input.Windows(
                rows.input().features(), length, hop, rows.input().reading());
        order = runs.stream().flatMapToInt(Arrays::stream).toArray();
        IntStream.Builder found = IntStream.builder();
        int offset = 0;
        for (int[] run : runs) {
            for (long first = 0; first + length <= run.length; first += hop) {
                found.add(offset + (int) first);
            }
            offset += run.length;
        }
        starts = found.build().toArray();
    }

    /**
     * Returns the windows, each with the ids and the label of its last row.
     *
     * @param inFileOrder whether they follow their last rows, as a model's results must. Otherwise they come run by
     *     run, so that a model learns the same from interleaved groups as from sorted ones.
     */
    Samples samples(boolean inFileOrder) {
        int[] first = inFileOrder
                ? Arrays.stream(starts)
                        .boxed()
                        .sorted(Comparator.comparingInt(start -> order[start + length - 1]))
                        .mapToInt(Integer::intValue)
                        .toArray()
                : starts;
        int stretch = Math.max(length, order.length / STRETCHES);
        Annotations ofLastRows = rows.annotations()
                .select(Arrays.stream(first)
                        .map(start -> order[start + length - 1])
                        .toArray());
        Annotations annotations = ofLastRows
                .withPlaces((window, value) ->
                        rows.annotations().place().apply(order[first[window] + value % length], value / length))
                .withRuns(ofLastRows.run(), window -> first[window])
                .withGroups(window -> first[window] / stretch);
        Storage.Reader reader = (windows, as, gaps) ->
                read(Arrays.stream(windows).map(window -> first[window]).toArray(), as, gaps);
        return new Samples(input, rows.storage().with(reader, null), annotations);
    }

    private INDArray read(int[] firstRows, DataType as, boolean gaps) {
        int[] chosen = Arrays.stream(firstRows)
                .flatMap(first -> Arrays.stream(order, first, first + length))
                .toArray();
        return rows.readUnpadded(chosen, as, gaps)
                .reshape(firstRows.length, length, input.features())
                .permute(0, 2, 1)
                .dup('c');
    }
}
