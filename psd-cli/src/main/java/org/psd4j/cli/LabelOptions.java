package org.psd4j.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.psd4j.zoo.data.DataReader;
import picocli.CommandLine.Option;

/** The flags that say where the classes of DATA are. */
final class LabelOptions {
    @Option(
            names = "--label-column",
            paramLabel = "COLUMN",
            description = "The classes in a table or in --labels: a name, or a number from 1.")
    @Nullable
    String column;

    @Option(
            names = "--labels",
            paramLabel = "FILE",
            description = "A table of labels: for every sample, or by row or path.")
    @Nullable
    Path file;

    DataReader configure(DataReader reader) {
        if (column != null) {
            reader.labelColumn(column);
        }
        return file == null ? reader : reader.labels(file);
    }
}
