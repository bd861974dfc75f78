package org.psd4j.zoo.job;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.apache.commons.lang3.function.FailableConsumer;
import org.psd4j.spi.AtomicFile;

/** CSV whose rows start with a sample's ids. */
final class ResultCsv implements Results {
    /** A spreadsheet would run these as formulas. A plain negative number is none. */
    private static final Pattern FORMULA = Pattern.compile("(?s)(?!-\\d+(\\.\\d+)?$)\\s*[-=+@].*");

    private final CSVPrinter printer;

    ResultCsv(Writer out, List<String> idNames, List<String> headings) throws IOException {
        this.printer =
                CSVFormat.DEFAULT.builder().setRecordSeparator('\n').build().print(out);

        print(distinct(idNames, headings), headings);
    }

    /** Programs find results by their headings, so it is the id that gives way: "alarm" becomes "alarm_id". */
    static List<String> distinct(List<String> ids, List<String> headings) {
        Set<String> taken = new HashSet<>(headings);
        List<String> names = new ArrayList<>();
        for (String id : ids) {
            String name = id;
            while (taken.contains(name) || (!name.equals(id) && ids.contains(name))) {
                name += "_id";
            }
            taken.add(name);
            names.add(name);
        }
        return names;
    }

    @Override
    public void write(List<String> ids, List<?> cells) {
        try {
            print(ids, cells);
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    private void print(List<String> ids, List<?> cells) throws IOException {
        printer.printRecord(Stream.concat(ids.stream(), cells.stream())
                .map(cell -> cell instanceof OptionalInt number ? (number.isPresent() ? number.getAsInt() : "") : cell)
                .map(cell ->
                        cell instanceof String text && FORMULA.matcher(text).matches() ? "'" + text : cell)
                .toList());
    }

    @Override
    public void flush() {
        try {
            printer.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    /** Returns a score with the digits of a float, unless no float can hold it. */
    static Object number(double value) {
        return Float.isInfinite((float) value) ? (Object) value : (Object) (float) value;
    }

    /** Writes a text file whole or not at all. */
    static void writeText(Path file, FailableConsumer<Writer, IOException> text) throws IOException {
        AtomicFile.write(file, partial -> {
            try (Writer out = Files.newBufferedWriter(partial)) {
                text.accept(out);
            }
        });
    }
}
