package org.psd4j.zoo.data;

import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads one table's numbers, which may have decimal points or decimal commas but not both. A cell such as 1,234 does
 * not show which, so it is judged by the table's other cells in {@link #settle}.
 */
final class TableNumbers {
    private static final Pattern PLAIN = Pattern.compile("[-+−]?(\\d+([.,]\\d*)?|[.,]\\d+)([eE][-+]?\\d+)?");
    /** Thousands with one separator throughout, and perhaps a fraction after another mark. */
    private static final Pattern GROUPED = Pattern.compile("[-+−]?[1-9]\\d{0,2}(?<separator>[.,'’\\h])\\d{3}"
            + "(\\k<separator>\\d{3}){0,20}((?!\\k<separator>)[.,]\\d+)?");

    private static final Pattern AMBIGUOUS = Pattern.compile("[-+−]?[1-9]\\d{0,2}[.,]\\d{3}");
    private static final Pattern INFINITE = Pattern.compile("(?i)[-+−]?(inf|infinity|∞)");
    private static final Set<String> MISSING = Set.of("", "na", "nan", "-nan", "n/a", "#n/a", "<na>", "null");
    private static final int LONGEST_QUOTATION = 40;
    private static final char NO_MARK = 0;

    private final Request request;
    private final boolean commaSeparated;
    private final double[] numericMarkers;
    /** For each feature, the largest whole number written without a mark. */
    private final double[] largestWhole;

    private final boolean[] hasFractions;
    private final boolean[] hasThousands;
    /** The first ambiguous cell of each feature and mark since the last call of {@link #settle}. */
    private final Map<Integer, Doubt> doubts = new TreeMap<>();

    private char decimalMark = NO_MARK;
    /** The cell that showed the decimal mark. */
    private String witness = "";

    private boolean warned;

    private record Doubt(String place, String text, int feature, boolean readAsDecimal) {}

    TableNumbers(int features, boolean commaSeparated, Request request) {
        this.request = request;
        this.commaSeparated = commaSeparated;
        numericMarkers = request.missingValues().stream()
                .mapToDouble(marker -> valueOf(marker.strip()))
                .filter(Double::isFinite)
                .toArray();
        largestWhole = new double[features];
        hasFractions = new boolean[features];
        hasThousands = new boolean[features];
    }

    /** True, false and infinity count as numbers. */
    static boolean isNumber(String cell) {
        return PLAIN.matcher(cell).matches()
                || GROUPED.matcher(cell).matches()
                || INFINITE.matcher(cell).matches()
                || isBoolean(cell);
    }

    private static boolean isBoolean(String cell) {
        return cell.equalsIgnoreCase("true") || cell.equalsIgnoreCase("false");
    }

    /** Returns the value of a plain number whose point or comma is decimal, and NaN for any other cell. */
    static double valueOf(String cell) {
        return PLAIN.matcher(cell).matches() ? decimal(cell) : Double.NaN;
    }

    private static double decimal(String plain) {
        return Double.parseDouble(plain.replace(',', '.').replace('−', '-'));
    }

    static boolean isMissing(String cell) {
        return MISSING.contains(cell.toLowerCase(Locale.ROOT));
    }

    /** Whether a cell is missing by the usual spellings, or is one of the user's markers in any case. */
    static boolean isMissing(String cell, Request request) {
        return isMissing(cell)
                || request.missingValues().stream()
                        .anyMatch(marker -> marker.strip().equalsIgnoreCase(cell));
    }

    static String abbreviated(String cell) {
        return cell.length() > LONGEST_QUOTATION ? cell.substring(0, LONGEST_QUOTATION) + "..." : cell;
    }

    /** Parses a feature's cell, and gives NaN for a missing value if those are allowed. */
    double parse(String cell, int feature, Supplier<String> place) throws IOException {
        boolean plain = PLAIN.matcher(cell).matches();
        if (plain ? isMarker(cell) : isMissing(cell, request)) {
            return missing(cell, place);
        }
        double value = plain ? parsePlain(cell, feature, place) : parseOther(cell, feature, place);
        if (isMarker(value)) {
            return missing(cell, place);
        }
        if (Float.isInfinite((float) value)) {
            if (request.allowsHuge()) {
                return Math.max(-Double.MAX_VALUE, Math.min(Double.MAX_VALUE, value));
            }
            throw new IOException("%s: %s is too large for a float. Correct it, or name it in `missingValues(...)`."
                    .formatted(place.get(), abbreviated(cell)));
        }
        return value;
    }

    /** A logger may write its marker as -9999.0 among decimal commas, so markers say nothing of the decimal mark. */
    private boolean isMarker(String plain) {
        return numericMarkers.length > 0 && isMarker(decimal(plain));
    }

    /** A marker that is no whole number may have been a float, which turns -999.9 into -999.900024. */
    private boolean isMarker(double value) {
        for (double marker : numericMarkers) {
            boolean whole = (double) (long) marker == marker;
            if (value == marker || (!whole && (float) value == (float) marker && Float.isFinite((float) value))) {
                return true;
            }
        }
        return false;
    }

    private double missing(String cell, Supplier<String> place) throws IOException {
        if (request.missing() == Missing.REFUSE) {
            throw new IOException("%s: the value is %s. %s"
                    .formatted(
                            place.get(), cell.isEmpty() ? "missing" : "missing (" + cell + ")", ArrayFile.FILL_ADVICE));
        }
        return Double.NaN;
    }

    private double parsePlain(String cell, int feature, Supplier<String> place) throws IOException {
        char mark = markOf(cell);
        if (mark == NO_MARK) {
            double value = decimal(cell);
            largestWhole[feature] = Math.max(largestWhole[feature], Math.abs(value));
            return value;
        }
        if (mark == decimalMark || !AMBIGUOUS.matcher(cell).matches()) {
            requireDecimalMark(mark, cell, place);
            hasFractions[feature] = true;
            return decimal(cell);
        }
        boolean asDecimal = decimalMark == NO_MARK;
        doubts.computeIfAbsent(
                2 * feature + (mark == ',' ? 1 : 0), key -> new Doubt(place.get(), cell, feature, asDecimal));
        return decimal(asDecimal ? cell : cell.replace(String.valueOf(mark), ""));
    }

    private double parseOther(String cell, int feature, Supplier<String> place) throws IOException {
        if (isBoolean(cell)) {
            return Boolean.parseBoolean(cell) ? 1 : 0;
        }
        if (INFINITE.matcher(cell).matches()) {
            return cell.startsWith("-") || cell.startsWith("−") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        Matcher grouped = GROUPED.matcher(cell);
        if (!grouped.matches()) {
            throw new IOException(("%s: \"%s\" is not a number. Correct it, name it in `missingValues(...)` if it marks"
                            + " a missing value, or make this a label, id or ignored column.")
                    .formatted(place.get(), abbreviated(cell)));
        }
        String separator = grouped.group("separator");
        String digits = cell.replace(separator, "");
        char mark = separator.equals(",") ? '.' : separator.equals(".") ? ',' : markOf(digits);
        if (mark != NO_MARK) {
            requireDecimalMark(mark, cell, place);
        }
        hasThousands[feature] = true;
        return decimal(digits);
    }

    private static char markOf(String plain) {
        return plain.indexOf(',') >= 0 ? ',' : plain.indexOf('.') >= 0 ? '.' : NO_MARK;
    }

    private void requireDecimalMark(char mark, String cell, Supplier<String> place) throws IOException {
        if (decimalMark == NO_MARK) {
            decimalMark = mark;
            witness = abbreviated(cell);
        } else if (mark != decimalMark) {
            throw new IOException(
                    "%s: \"%s\" and the earlier \"%s\" mix decimal commas and points. Save all with decimal points."
                            .formatted(place.get(), abbreviated(cell), witness));
        }
    }

    /**
     * Judges the ambiguous cells since the last call by all the cells so far, and throws if one stays ambiguous.
     *
     * @return whether some were taken for decimals but separate thousands, so that their rows must be parsed again
     */
    boolean settle() throws IOException {
        boolean misread = false;
        for (Doubt doubt : doubts.values()) {
            misread |= separatesThousands(doubt) && doubt.readAsDecimal();
        }
        forgetDoubts();
        return misread;
    }

    /** Keeps the cells of a refused row from being held against the next. */
    void forgetDoubts() {
        doubts.clear();
    }

    private boolean separatesThousands(Doubt doubt) throws IOException {
        char mark = markOf(doubt.text());
        if (mark == decimalMark) {
            return false;
        }
        // Where points separate thousands, commas are decimal and so do not separate the columns.
        if (decimalMark == NO_MARK && mark == '.') {
            if (!commaSeparated) {
                checkPoint(doubt);
            }
            return false;
        }
        // Among 1,5 and 1,7, a lone 1.625 is more likely a slip than a number a thousand times as large.
        boolean fitsColumn =
                hasThousands[doubt.feature()] || !hasFractions[doubt.feature()] || (commaSeparated && mark == ',');
        if (decimalMark == NO_MARK || !fitsColumn || largestWhole[doubt.feature()] >= 1000) {
            throw new IOException(ambiguity(doubt) + ". Save numbers with decimal points and no separators.");
        }
        if (!hasThousands[doubt.feature()]) {
            warnOnce("%s: \"%s\" is read with a thousands separator, since the table also has \"%s\"."
                    .formatted(doubt.place(), doubt.text(), witness));
        }
        return true;
    }

    /**
     * Every point in the table could separate thousands. That is refused if a column's other values, or its mean in
     * training, are nearer to that reading. Without such evidence the point is decimal, with a warning.
     */
    private void checkPoint(Doubt doubt) throws IOException {
        if (largestWhole[doubt.feature()] >= 1000) {
            return;
        }
        double[] means = request.trainedMeans();
        boolean meansKnown = means != null && means.length == largestWhole.length;
        double usual = means != null && meansKnown ? Math.abs(means[doubt.feature()]) : largestWhole[doubt.feature()];
        if (usual > Math.sqrt(1000) * Math.abs(decimal(doubt.text()))) {
            throw new IOException(String.format(
                    Locale.ROOT,
                    "%s, since this column is usually near %.0f. Remove the separators, or write %s0 as a decimal.",
                    ambiguity(doubt),
                    usual,
                    doubt.text()));
        }
        if (!meansKnown) {
            warnOnce(ambiguity(doubt) + ". It is read as a decimal; if it is not, remove the separators.");
        }
    }

    private static String ambiguity(Doubt doubt) {
        return "%s: \"%s\" could have a decimal %s or a thousands separator"
                .formatted(doubt.place(), doubt.text(), markOf(doubt.text()) == ',' ? "comma" : "point");
    }

    private void warnOnce(String message) {
        if (!warned) {
            request.warnings().accept(message);
        }
        warned = true;
    }
}
