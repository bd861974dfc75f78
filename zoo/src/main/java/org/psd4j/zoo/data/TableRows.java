package org.psd4j.zoo.data;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.psd4j.zoo.data.TableRecords.Row;
import org.psd4j.zoo.data.internal.ParquetFiles;

/** The rows of a table as text, from its first on, whatever its format. */
interface TableRows extends Closeable {

    /** Opens Parquet, or else text with one of these delimiters. */
    static TableRows open(Path file, Request request, String delimiters) throws IOException {
        return ParquetFiles.isParquet(file)
                ? new ParquetRows(file, request)
                : TableRecords.open(file, request.charset(), delimiters);
    }

    /** Returns the first rows that are not empty, of which there is at least one. */
    List<Row> head();

    /** Returns the next row, or null at the end. The {@link #head} shrinks as it is read. */
    @Nullable
    Row next() throws IOException;

    /** A comma here means that numbers have decimal points. */
    char delimiter();

    /** Finds the names of the columns. Call it before any row is read. */
    default TableHeader header(String source, Request request) throws IOException {
        return TableHeader.of(source, head(), request);
    }
}
