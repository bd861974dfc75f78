package org.psd4j.zoo.data;

import java.io.IOException;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one table's numbers, which may have decimal points or decimal commas but not both. */
final class TableNumbers {
    private static final Pattern NUMBER = Pattern.compile("[-+−]?(\\d+([.,]\\d*)?|[.,]\\d+)([eE][-+]?\\d+)?");
    private static final Pattern MAYBE_THOUSANDS = Pattern.compile("[-+−]?[1-9]\\d{0,2},\\d{3}");

    private @Nullable String point;
    private @Nullable String comma;
    private boolean commaIsDecimal;

    static boolean isNumber(String cell) {
        return NUMBER.matcher(cell).matches();
    }

    /** Parses a cell; {@code place} says where it is. */
    float parse(String cell, Supplier<String> place) throws IOException {
        if (!isNumber(cell)) {
            throw new IOException(
                    cell.isEmpty()
                            ? place.get() + ": the value is missing. Fill it in, or remove the row."
                            : "%s: \"%s\" is not a number. Correct it, or make this a label, id or ignored column."
                                    .formatted(place.get(), cell));
        }
        if (cell.indexOf(',') >= 0) {
            comma = comma != null ? comma : "%s: \"%s\"".formatted(place.get(), cell);
            commaIsDecimal = commaIsDecimal || !MAYBE_THOUSANDS.matcher(cell).matches();
        } else if (point == null && cell.indexOf('.') >= 0) {
            point = cell;
        }
        float value = Float.parseFloat(cell.replace(',', '.').replace('−', '-'));
        if (Float.isInfinite(value)) {
            throw new IOException("%s: %s is too large for a float.".formatted(place.get(), cell));
        }
        return value;
    }

    /** Call this after the last cell: only the whole table shows what its commas meant. */
    void requireUnambiguous() throws IOException {
        if (comma != null && (point != null || !commaIsDecimal)) {
            throw new IOException(
                    "%s could have a decimal comma or a thousands separator%s. Save numbers with decimal points only."
                            .formatted(comma, point == null ? "" : ", since the table also has \"" + point + "\""));
        }
    }
}
