package org.psd4j.zoo.data;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.Columns;
import org.psd4j.model.Input;
import org.psd4j.model.Input.MissingPolicy;

/**
 * A table that is still being written, read one row at a time and in constant memory for each group. Each row is given
 * as soon as its line is complete. Columns and numbers are read as in a file, but there can be no title above the
 * header and no line break within a cell. {@link DataReader} opens one, and the caller closes the stream that it reads.
 */
public final class TableStream {
    private static final String SOURCE = "The input";
    private static final int LOOK_AHEAD = 1 << 16;

    private final BufferedReader text;
    private final Request request;
    private final char delimiter;
    private final TableParser parser;
    private final Input.Reading reading;
    private final int groupId;
    private final StreamClock clock;
    /** The first line, until it is known to be the header or has been given as a row. */
    private @Nullable String first;

    private long line;

    /**
     * One row of the table.
     *
     * @param line its line, counted from 1
     * @param ids its cells in the {@link #idNames id columns}
     * @param group its cell in the group column, in one spelling for 7 and 7.0, or empty if there is no such column
     * @param values its features in the model's order, with NaN for a missing value if those are allowed
     */
    public record Row(long line, List<String> ids, String group, double[] values) {}

    /** Says why one row cannot be read. The rows after it still can. */
    public static final class BadRowException extends IOException {
        private static final long serialVersionUID = 1;

        private BadRowException(IOException cause) {
            super(cause.getMessage(), cause);
        }
    }

    private TableStream(InputStream in, Request request, @Nullable String group) throws IOException {
        this.request = request;
        text = new BufferedReader(new InputStreamReader(in, request.charset()));
        String start = readLine();
        while (start != null && (start.isBlank() || TableRecords.isDelimiterHint(line, start))) {
            start = readLine();
        }
        if (start == null) {
            throw new IOException(SOURCE + " is empty.");
        }
        first = start;
        Columns trained = request.trainedColumns();
        boolean oneName =
                trained != null && trained.named() && TableLayout.indexOf(trained.names(), start.strip()) >= 0;
        delimiter = oneName ? ',' : TableRecords.delimiterOf(start);
        parser = new TableParser(TableHeader.of(SOURCE, List.of(split(start)), request), delimiter, request);
        if (request.trained() != null && request.trained().shape()[0] != parser.width()) {
            throw new IOException("%s has %d feature columns, but the model needs %d."
                    .formatted(SOURCE, parser.width(), request.trained().shape()[0]));
        }
        reading = new Input.Reading(
                parser.columns(),
                group,
                MissingPolicy.valueOf(request.missing().name()),
                request.missingValues(),
                request.timeFormat());
        groupId = group == null ? -1 : idNamed(group);
        clock = new StreamClock(idNames(), request);
    }

    /** Waits for the first line, which gives the delimiter and is the header or the first row. */
    static TableStream open(InputStream in, Request request, @Nullable String group) throws IOException {
        return new TableStream(in, request, group);
    }

    private int idNamed(String group) throws IOException {
        List<String> names = parser.columns().names();
        int place = TableLayout.indexOf(names, group);
        if (place < 0 || !idNames().contains(names.get(place))) {
            if (!request.ids().contains(group) && request.trained() != null) {
                request.warnings().accept(Logs.withoutGroupColumn(SOURCE, group));
                return -1;
            }
            throw new IOException("%s has no column \"%s\" to group by; its columns are %s."
                    .formatted(SOURCE, group, TableLayout.listed(names)));
        }
        return idNames().indexOf(names.get(place));
    }

    /** {@return the names of the id columns, of which there may be none} */
    public List<String> idNames() {
        return parser.columns().ids();
    }

    /**
     * Waits for the next row. Blank lines and rows of units are passed over.
     *
     * @return the row, or null at the end of the stream
     * @throws BadRowException if this row cannot be read, which names its line
     * @throws IOException if the stream itself fails
     */
    public @Nullable Row next() throws IOException {
        for (String next = readLine(); next != null; next = readLine()) {
            try {
                TableRecords.Row row = split(next);
                if (!parser.isAboveSamples(row) && !(row.isEmpty() && isSpacer(row))) {
                    return parse(row);
                }
            } catch (IOException e) {
                throw new BadRowException(e);
            }
        }
        return null;
    }

    /** As in a file, an empty row is a sample only if it has every column and the rows have no ids. */
    private boolean isSpacer(TableRecords.Row empty) {
        return empty.size() < parser.columns().names().size() || !idNames().isEmpty();
    }

    private Row parse(TableRecords.Row row) throws IOException {
        double[] values = parser.valuesAlone(row);
        List<String> ids = parser.ids(row);
        String group = groupId < 0 ? "" : Labels.key(Annotations.composed(ids.get(groupId)));
        clock.check(SOURCE + ", line " + line, ids, group);
        return new Row(line, ids, group, values);
    }

    private TableRecords.Row split(String cells) throws IOException {
        // The decoder puts this character in place of bytes that it cannot read, and so can go on after them.
        if (cells.indexOf('\uFFFD') >= 0) {
            throw TableRecords.undecodable(SOURCE + ", line " + line, request.charset(), null);
        }
        return TableRecords.split(SOURCE, line, cells, delimiter);
    }

    private @Nullable String readLine() throws IOException {
        String next = first;
        first = null;
        if (next == null) {
            next = text.readLine();
            line++;
        }
        return next != null && next.startsWith("\uFEFF") ? next.substring(1) : next;
    }

    /** {@return the columns, the group and the treatment of blanks that the rows are read with} */
    public Input.Reading reading() {
        return reading;
    }

    /**
     * Says whether a whole row has arrived, so that {@link #next} will not wait.
     *
     * @throws IOException if the stream fails
     */
    public boolean ready() throws IOException {
        text.mark(LOOK_AHEAD);
        boolean content = false;
        boolean whole = false;
        for (int count = 0; count < LOOK_AHEAD && !whole && text.ready(); count++) {
            int next = text.read();
            content |= Character.isLetterOrDigit(next);
            whole = content && next == '\n';
        }
        text.reset();
        return whole;
    }
}
