package org.psd4j.zoo.data;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.guava.base.CharMatcher;

/** The rows of a delimited UTF-8 file that are not blank, with their line numbers. */
final class TableRecords implements Closeable {
    private static final int ROWS_TO_JUDGE_BY = 20;

    private final Path file;
    private final CSVParser parser;
    private final Iterator<CSVRecord> records;

    /** A row, which ends on the given line. */
    record Row(long line, List<String> cells) {}

    private final boolean trailingDelimiter;

    private TableRecords(Path file, char delimiter, boolean trailingDelimiter) throws IOException {
        this.trailingDelimiter = trailingDelimiter;
        this.file = file;

        Reader text = new InputStreamReader(
                new BOMInputStream(Files.newInputStream(file)), StandardCharsets.UTF_8.newDecoder());
        parser = CSVFormat.DEFAULT
                .builder()
                .setDelimiter(delimiter)
                .setIgnoreSurroundingSpaces(true)
                .build()
                .parse(text);
        records = parser.iterator();
    }

    /** Takes the delimiter that splits the most of the first rows. Commas come last, since numbers may hold them. */
    static TableRecords open(Path file) throws IOException {
        char best = ',';
        List<CSVRecord> mostSplit = List.of();
        for (char candidate : new char[] {'\t', ';', ','}) {
            List<CSVRecord> split = rowsSplitBy(file, candidate);
            if (split.size() > mostSplit.size()) {
                best = candidate;
                mostSplit = split;
            }
        }
        return new TableRecords(
                file,
                best,
                mostSplit.size() > 1
                        && mostSplit.stream()
                                .allMatch(row -> row.get(row.size() - 1).isEmpty()));
    }

    private static List<CSVRecord> rowsSplitBy(Path file, char delimiter) throws IOException {
        List<CSVRecord> split = new ArrayList<>();
        try (TableRecords trial = new TableRecords(file, delimiter, false)) {
            trial.parser.stream()
                    .limit(ROWS_TO_JUDGE_BY)
                    .filter(row -> row.size() > 1)
                    .forEach(split::add);
            return split;
        } catch (UncheckedIOException e) {
            return split; // under the wrong delimiter, quotes do not parse
        }
    }

    /** Returns the next row, or null at the end. */
    @Nullable
    Row next() throws IOException {
        try {
            while (records.hasNext()) {
                List<String> cells = records.next().stream()
                        .map(CharMatcher.whitespace()::trimFrom)
                        .toList();
                boolean excelHint =
                        parser.getRecordNumber() == 1 && cells.get(0).startsWith("sep=");
                if (!excelHint && cells.stream().anyMatch(cell -> !cell.isEmpty())) {
                    boolean spare =
                            trailingDelimiter && cells.get(cells.size() - 1).isEmpty();
                    return new Row(parser.getCurrentLineNumber(), spare ? cells.subList(0, cells.size() - 1) : cells);
                }
            }
            return null;
        } catch (UncheckedIOException e) {
            throw new IOException(
                    e.getCause() instanceof CharacterCodingException
                            ? file + " is not UTF-8 text. Save it as CSV UTF-8."
                            : "%s, line %d: a quote is out of place or never closed."
                                    .formatted(file, parser.getCurrentLineNumber()),
                    e);
        }
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }
}
