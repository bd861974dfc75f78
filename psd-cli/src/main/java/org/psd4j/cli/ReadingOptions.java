package org.psd4j.cli;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.psd4j.zoo.data.DataReader;
import picocli.CommandLine.Option;

/** The flags that apply whenever DATA is read. */
final class ReadingOptions {
    @Option(names = "--skip-unreadable", description = "List unreadable images and go on without them.")
    boolean skipUnreadable;

    @Option(names = "--header", negatable = true, description = "Say whether a table's first row is a header.")
    @Nullable
    Boolean header;

    DataReader reader(Consumer<String> warnings) {
        DataReader reader = new DataReader()
                .skipUnreadable(skipUnreadable)
                .warnings(warning -> warnings.accept("warning: " + warning));
        return header == null ? reader : reader.header(header);
    }
}
