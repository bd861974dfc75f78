package org.psd4j.zoo.data;

import java.io.IOException;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one table's numbers, which may have decimal points or decimal commas but not both. */
final class TableNumbers {
    private static final Pattern NUMBER = Pattern.compile("[-+−]?(\\d+([.,]\\d*)?|[.,]\\d+)([eE][-+]?\\d+)?");
    private static final Pattern MAYBE_THOUSANDS = Pattern.compile("[-+−]?[1-9]\\d{0,2}[.,]\\d{3}");
    private static final Set<String> MISSING = Set.of("", "na", "nan", "-nan", "n/a", "#n/a", "<na>", "null");
    private static final int LONGEST_QUOTATION = 40;

    private final Request request;
    private final boolean commaSeparated;
    private @Nullable String point;
    private @Nullable String comma;
    private boolean commaIsDecimal;
    private boolean pointIsDecimal;
    /** For each feature, the first cell such as 1.174, and the largest whole number written without a point. */
    private final @Nullable Cell[] maybeThousands;

    private final double[] largestWhole;

    private record Cell(String place, String text, double value) {}

    TableNumbers(int features, boolean commaSeparated, Request request) {
        this.request = request;
        this.commaSeparated = commaSeparated;
        maybeThousands = new Cell[features];
        largestWhole = new double[features];
    }

    /** True and false count as numbers. */
    static boolean isNumber(String cell) {
        return NUMBER.matcher(cell).matches() || cell.equalsIgnoreCase("true") || cell.equalsIgnoreCase("false");
    }

    /** Returns the value of a plain number whose point or comma is decimal, and NaN for any other cell. */
    static double valueOf(String cell) {
        return NUMBER.matcher(cell).matches()
                ? Double.parseDouble(cell.replace(',', '.').replace('−', '-'))
                : Double.NaN;
    }

    static boolean isMissing(String cell) {
        return MISSING.contains(cell.toLowerCase(Locale.ROOT));
    }

    static String abbreviated(String cell) {
        return cell.length() > LONGEST_QUOTATION ? cell.substring(0, LONGEST_QUOTATION) + "..." : cell;
    }

    /** Parses a feature's cell, and gives NaN for a missing value if those are allowed. */
    double parse(String cell, int feature, Supplier<String> place) throws IOException {
        if (!NUMBER.matcher(cell).matches()) {
            return parseWord(cell, place);
        }
        double value = Double.parseDouble(cell.replace(',', '.').replace('−', '-'));
        if (Float.isInfinite((float) value)) {
            throw new IOException("%s: %s is too large for a float.".formatted(place.get(), abbreviated(cell)));
        }
        if (cell.indexOf(',') >= 0) {
            comma = comma != null ? comma : "%s: \"%s\"".formatted(place.get(), cell);
            commaIsDecimal = commaIsDecimal || !MAYBE_THOUSANDS.matcher(cell).matches();
        } else if (cell.indexOf('.') >= 0) {
            point = point != null ? point : cell;
            pointIsDecimal = pointIsDecimal || !MAYBE_THOUSANDS.matcher(cell).matches();
            if (!pointIsDecimal && maybeThousands[feature] == null) {
                maybeThousands[feature] = new Cell(place.get(), cell, value);
            }
        } else {
            largestWhole[feature] = Math.max(largestWhole[feature], Math.abs(value));
        }
        return value;
    }

    private double parseWord(String cell, Supplier<String> place) throws IOException {
        if (isNumber(cell)) {
            return Boolean.parseBoolean(cell) ? 1 : 0;
        }
        if (!isMissing(cell)) {
            throw new IOException("%s: \"%s\" is not a number. Correct it, or make this a label, id or ignored column."
                    .formatted(place.get(), abbreviated(cell)));
        }
        if (request.missing() == Missing.REFUSE) {
            throw new IOException("%s: the value is %s. %s"
                    .formatted(
                            place.get(), cell.isEmpty() ? "missing" : "missing (" + cell + ")", ArrayFile.FILL_ADVICE));
        }
        return Double.NaN;
    }

    /** Call this after the last cell: only the whole table shows what its commas and points meant. */
    void requireUnambiguous() throws IOException {
        if (comma != null && (point != null || !commaIsDecimal)) {
            throw new IOException(
                    "%s could have a decimal comma or a thousands separator%s. Save numbers with decimal points only."
                            .formatted(comma, point == null ? "" : ", since the table also has \"" + point + "\""));
        }
        // Where points separate thousands, commas are decimal and so do not separate the columns.
        if (!pointIsDecimal && !commaSeparated) {
            checkPoints();
        }
    }

    /**
     * Every point in the table could separate thousands. That is refused if a column's other values, or its mean in
     * training, are nearer to that reading. Without such evidence the point is decimal, with a warning.
     */
    private void checkPoints() throws IOException {
        double[] means = request.trainedMeans();
        boolean meansKnown = means != null && means.length == largestWhole.length;
        String doubt = null;
        for (int feature = 0; feature < largestWhole.length; feature++) {
            Cell cell = maybeThousands[feature];
            if (cell == null || largestWhole[feature] >= 1000) {
                continue;
            }
            String ambiguity = "%s: \"%s\" could have a decimal point or a thousands separator"
                    .formatted(cell.place(), cell.text());
            double usual = means != null && meansKnown ? Math.abs(means[feature]) : largestWhole[feature];
            if (usual > Math.sqrt(1000) * Math.abs(cell.value())) {
                throw new IOException(String.format(
                        Locale.ROOT,
                        "%s, since this column is usually near %.0f. Remove the separators, or write %s0 as a decimal.",
                        ambiguity,
                        usual,
                        cell.text()));
            }
            doubt = doubt != null ? doubt : ambiguity;
        }
        if (doubt != null && !meansKnown) {
            request.warnings().accept(doubt + ". It is read as a decimal; if it is not, remove the separators.");
        }
    }
}
