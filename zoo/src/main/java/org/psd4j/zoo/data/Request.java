package org.psd4j.zoo.data;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.Columns;
import org.psd4j.model.Input;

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
     * @param means each feature's mean, or null if they are not known
     * @param classes a model's classes
     * @param model whether a model is to be applied, whose results must match the data row for row
     * @param alarms whether that is an anomaly model
     */
    record Trained(Input input, double @Nullable [] means, List<String> classes, boolean model, boolean alarms) {
        int[] shape() {
            return input.shape();
        }

        @Nullable
        Columns columns() {
            return input.reading().columns();
        }
    }

    /** Reads numbers alone, and refuses missing values. */
    static final Request PLAIN = new Request(
            StandardCharsets.UTF_8,
            null,
            null,
            List.of(),
            List.of(),
            Missing.REFUSE,
            List.of(),
            null,
            null,
            text -> {});

    Request like(Trained other) {
        return new Request(charset, header, label, ids, ignored, missing, missingValues, timeFormat, other, warnings);
    }

    /** An anomaly model raises an alarm for a reading that no float can hold, where others refuse it. */
    boolean allowsHuge() {
        return trained != null && trained.alarms();
    }

    /** Returns the request for a table's file of labels, which shares only its encoding. */
    Request forLabels() {
        return new Request(charset, null, null, List.of(), List.of(), missing, List.of(), null, trained, warnings);
    }

    Request withId(String column) {
        List<String> more =
                Stream.concat(ids.stream(), Stream.of(column)).distinct().toList();
        return new Request(
                charset, header, label, more, ignored, missing, missingValues, timeFormat, trained, warnings);
    }

    /** Describes how samples with these columns were read, for a model to remember. */
    Input.Reading reading(@Nullable Columns columns, @Nullable String group) {
        return new Input.Reading(
                columns == null ? null : inOrderRead(columns),
                group,
                Input.MissingPolicy.valueOf(missing.name()),
                missingValues,
                timeFormat);
    }

    /** A table's features are read in the order of the training table, whatever its own. */
    private Columns inOrderRead(Columns columns) {
        Iterator<String> order =
                Objects.requireNonNullElse(trainedColumns(), columns).features().iterator();
        Set<String> features = Set.copyOf(columns.features());
        List<String> names = columns.names().stream()
                .map(name -> features.contains(name) ? order.next() : name)
                .toList();
        return new Columns(names, columns.named(), columns.label(), columns.ids(), columns.ignored());
    }

    @Nullable
    Columns trainedColumns() {
        return trained == null ? null : trained.columns();
    }

    double @Nullable [] trainedMeans() {
        return trained == null ? null : trained.means();
    }
}
