package org.psd4j.zoo.data;

import java.nio.charset.Charset;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.Columns;

/**
 * What the user said about a table or an array. Columns are names, or numbers from 1.
 *
 * @param header null to tell from the rows
 * @param missingValues the numbers and texts that mark a missing value, besides the usual ones
 * @param timeFormat the pattern of a log's times, or null to tell from the rows
 * @param trained what to read the data like, or null for training data
 */
record Request(
        Charset charset,
        @Nullable Boolean header,
        @Nullable String label,
        List<String> ids,
        List<String> ignored,
        Missing missing,
        List<String> missingValues,
        @Nullable String timeFormat,
        @Nullable Trained trained,
        Consumer<String> warnings) {

    /**
     * What is known of the training data.
     *
     * @param columns null unless it was a table
     * @param means each feature's mean, or null if they are not known
     * @param classes a model's classes
     * @param model whether a model is to be applied, whose results must match the data row for row
     * @param hop the rows between the windows of a log, or 0 if it was not one
     */
    record Trained(
            int[] shape,
            @Nullable Columns columns,
            double @Nullable [] means,
            List<String> classes,
            boolean model,
            int hop) {}

    Request like(Trained other) {
        return new Request(charset, header, label, ids, ignored, missing, missingValues, timeFormat, other, warnings);
    }

    Request withoutId(String column) {
        List<String> others = ids.stream().filter(id -> !id.equals(column)).toList();
        return new Request(
                charset, header, label, others, ignored, missing, missingValues, timeFormat, trained, warnings);
    }

    @Nullable
    Columns trainedColumns() {
        return trained == null ? null : trained.columns();
    }

    double @Nullable [] trainedMeans() {
        return trained == null ? null : trained.means();
    }
}
