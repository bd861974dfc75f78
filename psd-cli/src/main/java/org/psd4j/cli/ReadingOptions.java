package org.psd4j.cli;

import java.nio.charset.Charset;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Missing;
import picocli.CommandLine.Option;

/** The flags that apply whenever DATA is read. */
final class ReadingOptions {
    @Option(names = "--skip-unreadable", description = "List unreadable images or clips and go on without them.")
    boolean skipUnreadable;

    @Option(names = "--header", negatable = true, description = "Say whether a table's first row is a header.")
    @Nullable
    Boolean header;

    @Option(names = "--charset", paramLabel = "NAME", description = "A table's encoding (default: UTF-8).")
    @Nullable
    Charset charset;

    @Option(
            names = "--missing",
            paramLabel = "HOW",
            description = "For empty, NA and NaN cells:"
                    + " mean, refuse or, for alarms, ignore (default: the model's, else refuse).")
    @Nullable
    Missing missing;

    @Option(
            names = "--missing-values",
            split = ",",
            paramLabel = "TEXT",
            description = "More markers of a missing value, as in --missing-values=-9999,unavailable.")
    @Nullable
    List<String> missingValues;

    @Option(
            names = "--time-format",
            paramLabel = "PATTERN",
            description = "How a log's times are written, such as 'dd/MM/yyyy HH:mm', if day and month are ambiguous.")
    @Nullable
    String timeFormat;

    @Option(
            names = "--window",
            paramLabel = "N",
            description = "Cut a log, or a folder of logs, into windows of N rows.")
    @Nullable
    Integer window;

    @Option(
            names = "--hop",
            paramLabel = "N",
            description = "Rows from one window to the next (default: the model's, else 1).")
    @Nullable
    Integer hop;

    @Option(
            names = "--vector-column",
            paramLabel = "NAME",
            description = "The list column or tensor to read, of several.")
    @Nullable
    String vectorColumn;

    DataReader reader(Consumer<String> say) {
        DataReader reader = new DataReader()
                .skipUnreadable(skipUnreadable)
                .progress(say)
                .warnings(warning -> say.accept("warning: " + warning));
        if (charset != null) {
            reader.charset(charset);
        }
        if (missing != null) {
            reader.missing(missing);
        }
        if (missingValues != null) {
            reader.missingValues(missingValues);
        }
        if (timeFormat != null) {
            reader.timeFormat(timeFormat);
        }
        if (vectorColumn != null) {
            reader.vectorColumn(vectorColumn);
        }
        if (window != null) {
            reader.window(window);
        }
        if (hop != null) {
            reader.hop(hop);
        }
        return header == null ? reader : reader.header(header);
    }
}
