package org.psd4j.zoo.data;

import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.Input;

/**
 * A {@link DataReader}'s settings, as a format receives them. A null is a setting that the user did not give.
 *
 * @param request the settings about cells and columns
 * @param anomalies whether the data is for an anomaly model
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

    boolean trainedOnSignals() {
        Input trained = trained();
        return trained != null && trained.hasTime();
    }
}
