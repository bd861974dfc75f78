package org.psd4j.zoo.job;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.psd4j.zoo.data.internal.ParquetFiles;
import org.psd4j.zoo.data.internal.ParquetOutput;

/** Parquet whose rows start with a sample's ids, as text. */
final class ResultParquet implements Results.Destination, Closeable {

    private final Path file;
    private @Nullable ParquetOutput opened;

    ResultParquet(Path file) throws IOException {
        ParquetFiles.requireLibrary();
        this.file = file;
    }

    @Override
    public Results open(List<String> idNames, List<String> headings) {
        ParquetOutput out = new ParquetOutput(
                file,
                Stream.concat(ResultCsv.distinct(idNames, headings).stream(), headings.stream())
                        .toList());
        opened = out;
        return (ids, cells) -> {
            try {
                out.write(Stream.concat(ids.stream(), cells.stream()).toList());
            } catch (IOException e) {
                throw new UncheckedIOException(e.getMessage(), e);
            }
        };
    }

    @Override
    public void close() throws IOException {
        if (opened != null) {
            opened.close();
        }
    }
}
