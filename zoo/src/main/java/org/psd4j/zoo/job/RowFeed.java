package org.psd4j.zoo.job;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.Input;
import org.psd4j.zoo.data.TableStream;

/** Scores a stream's rows as they arrive. It keeps one window for each group, so its memory does not grow. */
final class RowFeed {

    /** Rows that are already waiting are scored together, which is many times as fast as one by one. */
    private static final int MOST_WAITING = 256;

    private final Score score;
    private final Input input;
    private final ScoreRows results;
    private final Map<String, Deque<double[]>> windows = new HashMap<>();
    private final List<TableStream.Row> waiting = new ArrayList<>();
    private final List<double[]> samples = new ArrayList<>();

    RowFeed(Score score, Input input, ScoreRows results) {
        this.score = score;
        this.input = input;
        this.results = results;
    }

    /** Reads to the end. A bad row is reported and passed over, since a monitor must outlive it. */
    void run(TableStream rows, Consumer<String> warnings) throws IOException {
        for (boolean more = true; more; ) {
            if (waiting.size() == MOST_WAITING || !rows.ready()) {
                answer();
            }
            try {
                TableStream.Row row = rows.next();
                more = row != null;
                if (row != null) {
                    add(row);
                }
            } catch (TableStream.BadRowException e) {
                warnings.accept(e.getMessage() + " The row is passed over.");
            }
        }
        answer();
        results.finish();
    }

    private void add(TableStream.Row row) {
        int steps = input.steps();
        Deque<double[]> window = windows.computeIfAbsent(row.group(), group -> new ArrayDeque<>());
        window.addLast(row.values());
        if (window.size() == steps) {
            waiting.add(row);
            samples.add(IntStream.range(0, row.values().length)
                    .boxed()
                    .flatMapToDouble(column -> window.stream().mapToDouble(values -> values[column]))
                    .toArray());
            window.removeFirst();
        }
    }

    private void answer() {
        if (!waiting.isEmpty()) {
            int[] shape = ArrayUtils.addFirst(input.shape(), waiting.size());
            try (INDArray batch = Nd4j.createFromArray(samples.toArray(double[][]::new))) {
                Iterator<TableStream.Row> rows = waiting.iterator();
                for (Score.Finding finding : score.examine(batch.reshape(shape))) {
                    TableStream.Row row = rows.next();
                    results.write(row.group(), row.ids(), finding);
                }
            }
            waiting.clear();
            samples.clear();
        }
        results.flush();
    }
}
