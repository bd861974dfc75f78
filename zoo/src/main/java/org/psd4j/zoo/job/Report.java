package org.psd4j.zoo.job;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A result for people, as Markdown, and for programs, as flat values. */
public class Report {
    private final List<Object> parts = new ArrayList<>();
    private final Map<String, Object> values = new LinkedHashMap<>();

    /**
     * Adds a paragraph, formatted as by {@link String#format} in the root locale.
     *
     * @return this report
     */
    public Report text(String format, Object... arguments) {
        parts.add(String.format(Locale.ROOT, format, arguments));
        return this;
    }

    /**
     * Adds a table.
     *
     * @return the table, to be filled
     */
    public Table table(String... headings) {
        return add(new Table(headings));
    }

    /**
     * Adds a table of a subclass's own type.
     *
     * @return the table
     */
    protected final <T extends Table> T add(T table) {
        parts.add(table);
        return table;
    }

    /**
     * Adds a value for programs, which the text does not show.
     *
     * @return this report
     */
    public Report value(String key, Object value) {
        values.put(key, value);
        return this;
    }

    /**
     * Adds all that another report holds.
     *
     * @return this report
     */
    public final Report append(Report other) {
        parts.addAll(other.parts);
        values.putAll(other.values);
        return this;
    }

    /** {@return the values in the order in which they were added} */
    public Map<String, Object> values() {
        return Collections.unmodifiableMap(values);
    }

    @Override
    public String toString() {
        return parts.stream().map(Object::toString).collect(Collectors.joining("\n\n"));
    }

    /** {@return the number with this many decimals} */
    public static String fixed(double value, int decimals) {
        return String.format(Locale.ROOT, "%." + decimals + "f", value);
    }

    /** Rows under headings. */
    public static class Table {
        private final List<List<String>> rows = new ArrayList<>();

        /** Starts a table with no rows. */
        protected Table(String[] headings) {
            rows.add(List.of(headings));
        }

        /**
         * Adds a row, in which doubles get one decimal.
         *
         * @return this table
         */
        public Table row(Object... cells) {
            rows.add(Arrays.stream(cells)
                    .map(cell -> cell instanceof Double number ? fixed(number, 1) : cell.toString())
                    .toList());
            return this;
        }

        @Override
        public String toString() {
            int[] widths = IntStream.range(0, rows.get(0).size())
                    .map(column -> rows.stream()
                            .mapToInt(row -> Math.max(1, row.get(column).length()))
                            .max()
                            .orElseThrow())
                    .toArray();
            List<List<String>> lines = new ArrayList<>(rows);
            lines.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toList());
            return lines.stream()
                    .map(cells -> IntStream.range(0, widths.length)
                            .mapToObj(column -> cells.get(column)
                                    + " "
                                            .repeat(widths[column]
                                                    - cells.get(column).length()))
                            .collect(Collectors.joining(" | ", "| ", " |")))
                    .collect(Collectors.joining("\n"));
        }
    }
}
