package org.psd4j.zoo.data;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.Input;

/**
 * A {@link DataReader}'s settings, as a format receives them. A null is a setting that the user did not give.
 *
 * @param request the settings about cells and columns
 * @param anomalies whether the data is for an anomaly model
 * @param labelled whether a file of labels was given
 */
record Options(
        Request request,
        @Nullable ImageSize size,
        boolean grey,
        boolean skipUnreadable,
        boolean signals,
        boolean anomalies,
        @Nullable Integer window,
        @Nullable Integer hop,
        @Nullable String group,
        @Nullable String vectorColumn,
        boolean labelled,
        Consumer<String> progress) {

    /** Returns the input of the model or the samples that the data is to be read like, if any. */
    @Nullable
    Input trained() {
        return request.trained() == null ? null : request.trained().input();
    }

    /** Starts to report on the parsing of a file or folder, in the given units. */
    Progress parsing(String units, Path data) {
        return new Progress(progress, units + " of " + data, System::nanoTime);
    }

    /** Returns the place of the list column or the tensor that holds the samples. */
    int vectorAmong(List<String> names, Path file) throws IOException {
        int place = vectorColumn != null ? names.indexOf(vectorColumn) : names.size() == 1 ? 0 : -1;
        if (place < 0) {
            throw new IOException(
                    names.isEmpty()
                            ? file + " holds no vectors."
                            : "%s has vectors under %s. Choose one with `vectorColumn(...)`."
                                    .formatted(file, TableLayout.listed(names)));
        }
        return place;
    }

    boolean trainedOnSignals() {
        Input trained = trained();
        return trained != null && trained.hasTime();
    }
}
