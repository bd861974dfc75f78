package org.psd4j.zoo.job;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import org.psd4j.zoo.data.Samples;

/** Judges findings in the order of their samples, each log by itself, and writes a CSV row for each. */
final class ScoreRows {

    private final Results results;
    private final Incidents incidents;
    private final List<Column> added;
    private final Listener listener;

    /** The columns that a threshold adds to those of the score. */
    enum Column {
        ALARM,
        INCIDENT,
        THRESHOLD
    }

    /** Hears of each sample after its row is written. */
    interface Listener {
        void judged(List<String> ids, Score.Finding finding, Outcome outcome);
    }

    ScoreRows(Results.Destination out, List<String> idNames, Score score, Incidents incidents, Listener listener)
            throws IOException {
        added = score.columnsFor(incidents.rule());
        List<String> headings = new ArrayList<>(score.headings());
        added.forEach(column -> headings.add(column.name().toLowerCase(Locale.ROOT)));
        results = out.open(idNames, headings);

        this.incidents = incidents;
        this.listener = listener;
    }

    void write(Object log, List<String> ids, Score.Finding finding) {
        Outcome outcome = incidents.next(log, ids, finding.score(), finding.blame());
        List<Object> cells = new ArrayList<>(finding.cells(outcome.verdict()));
        for (Column column : added) {
            cells.add(
                    switch (column) {
                        case ALARM -> outcome.alarm() ? 1 : 0;
                        case INCIDENT ->
                            outcome.incident() == 0 ? OptionalInt.empty() : OptionalInt.of(outcome.incident());
                        case THRESHOLD -> ResultCsv.number(outcome.verdict().threshold());
                    });
        }
        results.write(ids, cells);
        listener.judged(ids, finding, outcome);
    }

    void write(Score score, Samples samples) throws IOException {
        Score reading = score.reading(samples.input().reading().missing());
        int[] logs = samples.runs();
        try {
            score.prepared(samples).forEachBatch((batch, from) -> {
                int row = from;
                for (Score.Finding finding : reading.examine(batch)) {
                    write(logs[row], samples.id(row++), finding);
                }
            });
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        finish();
    }

    void flush() {
        results.flush();
    }

    void finish() {
        incidents.closeAll();
        flush();
    }
}
