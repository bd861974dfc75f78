package org.psd4j.zoo.data;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/** The rows of a delimited text file, with their line numbers. */
final class TableRecords implements TableRows {
    /** Commas come after tabs and semicolons, since numbers may hold them. */
    static final String DELIMITERS = "\t;, ";

    /** This many rows that are not empty decide the delimiter, the header and the width. */
    private static final int HEAD_ROWS = 30;

    private final Path file;
    private final Charset charset;
    private final char delimiter;
    private final BufferedReader text;
    private final CSVParser parser;
    private final Iterator<CSVRecord> records;
    private final List<Row> head = new ArrayList<>();

    /**
     * A row of trimmed cells. A blank line has at most one.
     *
     * @param line the line that the row ends on
     * @param quotedNa the cells that hold "NA" in quotes, which is how R tells that text from a missing value
     */
    record Row(long line, List<String> cells, BitSet quotedNa) {
        boolean isEmpty() {
            return cells.stream().allMatch(String::isEmpty);
        }

        int size() {
            return cells.size();
        }

        /** Returns the number of cells up to the last that is not empty. */
        int usedSize() {
            int size = cells.size();
            while (size > 0 && cells.get(size - 1).isEmpty()) {
                size--;
            }
            return size;
        }

        /** Returns a cell, which is empty beyond the row's end. */
        String cell(int column) {
            return column < cells.size() ? cells.get(column) : "";
        }
    }

    private TableRecords(Path file, Charset charset, char delimiter) throws IOException {
        this.file = file;
        this.charset = charset;
        this.delimiter = delimiter;
        text = new BufferedReader(new InputStreamReader(Files.newInputStream(file), charset.newDecoder()));
        parser = format(delimiter).parse(text);
        records = parser.iterator();
    }

    private static CSVFormat format(char delimiter) {
        return CSVFormat.DEFAULT
                .builder()
                .setDelimiter(delimiter)
                .setIgnoreSurroundingSpaces(delimiter != ' ')
                .setIgnoreEmptyLines(false)
                .setNullString("NA") // with the next setting, this gives null only for an NA without quotes
                .setQuoteMode(QuoteMode.ALL_NON_NULL)
                .build();
    }

    /** Splits one line by itself, so that a quote which is never closed cannot swallow the lines after it. */
    static Row split(String source, long line, String text, char delimiter) throws IOException {
        try (CSVParser parser = CSVParser.parse(text + "\n", format(delimiter))) {
            return row(line, parser.iterator().next(), delimiter);
        } catch (UncheckedIOException e) {
            throw misquoted(source, line, e);
        }
    }

    /** Returns the first of the {@link #DELIMITERS} that splits a line, or else a comma. */
    static char delimiterOf(String line) {
        String unquoted = line.strip().replaceAll("\"[^\"]*\"", "");
        return (char) DELIMITERS
                .chars()
                .filter(delimiter -> unquoted.indexOf(delimiter) >= 0)
                .findFirst()
                .orElse(',');
    }

    /** Excel may name the delimiter on the first line. */
    static boolean isDelimiterHint(long line, String start) {
        return line == 1 && start.startsWith("sep=");
    }

    /**
     * Opens a file with the delimiter that splits the most of its first rows. The earlier of the candidates wins a tie.
     * Spaces occur in any text, so they must split most rows.
     */
    static TableRecords open(Path file, Charset charset, String candidates) throws IOException {
        char best = ',';
        long most = 0;
        for (int i = 0; i < candidates.length(); i++) {
            char candidate = candidates.charAt(i);
            try (TableRecords trial = new TableRecords(file, charset, candidate)) {
                long split = trial.rowsSplit();
                if (split > most
                        && (candidate != ' ' || (2 * split > trial.head().size() && 2 * most < split))) {
                    best = candidate;
                    most = split;
                }
            }
        }
        TableRecords records = new TableRecords(file, charset, best);
        try {
            records.readHead();
            if (records.head().isEmpty()) {
                throw new IOException(file + " is empty.");
            }
            return records;
        } catch (IOException e) {
            records.close();
            throw e;
        }
    }

    @Override
    public char delimiter() {
        return delimiter;
    }

    @Override
    public List<Row> head() {
        return head.stream().filter(row -> !row.isEmpty()).toList();
    }

    @Override
    public @Nullable Row next() throws IOException {
        return head.isEmpty() ? parse() : head.remove(0);
    }

    private long rowsSplit() {
        try {
            readHead();
        } catch (IOException e) {
            // Under the wrong delimiter, quotes do not parse. A real fault is met again under the chosen one.
        }
        return head().stream().filter(row -> row.size() > 1).count();
    }

    private void readHead() throws IOException {
        try {
            text.mark(1);
            if (text.read() != '\uFEFF') {
                text.reset();
            }
        } catch (CharacterCodingException e) {
            throw undecodable(file.toString(), charset, e);
        }
        int filled = 0;
        for (Row row = parse(); row != null; row = filled < HEAD_ROWS ? parse() : null) {
            if (!isDelimiterHint(row.line(), row.cell(0))) {
                head.add(row);
                filled += row.isEmpty() ? 0 : 1;
            }
        }
    }

    private @Nullable Row parse() throws IOException {
        try {
            if (!records.hasNext()) {
                return null;
            }
            CSVRecord record = records.next();
            return row(parser.getCurrentLineNumber(), record, delimiter);
        } catch (UncheckedIOException e) {
            throw e.getCause() instanceof CharacterCodingException cause
                    ? undecodable(file.toString(), charset, cause)
                    : misquoted(file.toString(), parser.getCurrentLineNumber(), e);
        }
    }

    private static Row row(long line, CSVRecord record, char delimiter) {
        List<String> cells = new ArrayList<>();
        BitSet quotedNa = new BitSet(0);
        for (String cell : record.values()) {
            if ("NA".equals(cell)) {
                quotedNa.set(cells.size());
            }
            if (delimiter != ' ' || !"".equals(cell)) { // a run of spaces is one delimiter
                cells.add(cell == null ? "NA" : trimmed(cell));
            }
        }
        if (delimiter == ' ' && cells.size() > 1 && cells.get(0).equals("#")) {
            cells.set(0, "# " + cells.remove(1)); // NumPy's comment mark is no column
        }
        return new Row(line, cells, quotedNa);
    }

    private static IOException misquoted(String source, long line, Exception cause) {
        return new IOException("%s, line %d: a quote is out of place or never closed.".formatted(source, line), cause);
    }

    static IOException undecodable(String place, Charset charset, @Nullable CharacterCodingException cause) {
        return new IOException(
                "%s is not %s text. Name its encoding, such as windows-1252 or UTF-16, with `charset(...)`."
                        .formatted(place, charset),
                cause);
    }

    /** Unlike {@link String#strip}, this also removes no-break spaces. */
    private static String trimmed(String cell) {
        int from = 0;
        int to = cell.length();
        while (from < to && isSpace(cell.charAt(from))) {
            from++;
        }
        while (from < to && isSpace(cell.charAt(to - 1))) {
            to--;
        }
        return cell.substring(from, to);
    }

    private static boolean isSpace(char character) {
        return Character.isWhitespace(character) || Character.isSpaceChar(character);
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }
}
