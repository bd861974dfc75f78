package org.psd4j.zoo.data;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import org.psd4j.zoo.data.TableRecords.Row;

/** Collects a table's column of classes. */
final class Labels {
    /** How R, pandas, NumPy and Excel write a missing label. "None", "Na" and the like may well be classes. */
    private static final Set<String> MISSING = Set.of("NA", "NaN", "nan", "<NA>", "#N/A");

    private static final Pattern DECIMAL = Pattern.compile("-?(0|[1-9]\\d{0,17})(\\.\\d{0,30}([eE][-+]?\\d{1,2})?|,0)");

    private final Request request;
    private final List<String> labels = new ArrayList<>();
    private final Map<String, String> spellings = new HashMap<>();
    private String marker = "";
    private int marked;

    Labels(Request request) {
        this.request = request;
    }

    /** Returns what all spellings of a class share: pandas writes the class 0 as 0.0 once any label is missing. */
    static String key(String label) {
        if (!DECIMAL.matcher(label).matches()) {
            return label;
        }
        BigDecimal number = new BigDecimal(label.replace(',', '.')).stripTrailingZeros();
        return number.scale() <= 0 ? number.toPlainString() : label;
    }

    void add(Row row, int column) {
        String label = Annotations.composed(row.cells().get(column));
        boolean isClass = row.quotedNa().get(column)
                || (request.trained() != null && request.trained().classes().contains(label));
        if (MISSING.contains(label) && !isClass) {
            marker = label;
            marked++;
            label = "";
        }
        labels.add(spellings.computeIfAbsent(label, first -> first));
    }

    /** Returns each row's class in its shortest spelling, or an empty one for an unlabelled row. */
    List<String> finish(Path file, String column) {
        if (marked > 0) {
            request.warnings()
                    .accept("%s: rows with the label %s count as unlabelled (%d of %d). If it is a class, rename it."
                            .formatted(file, marker, marked, labels.size()));
        } else if (request.trained() == null && labels.stream().allMatch(String::isEmpty)) {
            request.warnings().accept("The label column \"%s\" is empty.".formatted(column));
        }
        Map<String, String> shortest = new HashMap<>();
        BinaryOperator<String> shorter =
                BinaryOperator.minBy(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));
        spellings.keySet().forEach(label -> shortest.merge(key(label), label, shorter));
        spellings.replaceAll((label, same) -> shortest.getOrDefault(key(label), label));
        return labels.stream()
                .map(label -> spellings.getOrDefault(label, label))
                .toList();
    }
}
