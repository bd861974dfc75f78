package org.psd4j.zoo.job;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.function.FailableConsumer;
import org.psd4j.spi.AtomicFile;
import org.psd4j.zoo.data.internal.ParquetFiles;

/**
 * Takes rows of results, each after its sample's ids. It throws {@code UncheckedIOException} if they cannot be written.
 */
interface Results {

    void write(List<String> ids, List<?> cells);

    default void flush() {}

    /** Starts the results, once their headings are known. */
    interface Destination {
        Results open(List<String> idNames, List<String> headings) throws IOException;
    }

    static Destination csv(Writer out) {
        return (idNames, headings) -> new ResultCsv(out, idNames, headings);
    }

    /** Has the work write a file whole or not at all: Parquet if its name ends so, and otherwise CSV. */
    static void toFile(Path file, FailableConsumer<Destination, IOException> work) throws IOException {
        if (!ParquetFiles.hasExtension(file)) {
            ResultCsv.writeText(file, out -> work.accept(csv(out)));
            return;
        }
        AtomicFile.write(file, partial -> {
            try (ResultParquet parquet = new ResultParquet(partial)) {
                work.accept(parquet);
            }
        });
    }
}
