package org.psd4j.zoo.data.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Tells Parquet by its names. It needs no Parquet library, which is optional. */
public final class ParquetFiles {

    private ParquetFiles() {}

    /** Whether a path is a Parquet file, or a folder of nothing else. */
    public static boolean isParquet(Path path) throws IOException {
        if (!Files.isDirectory(path)) {
            return hasExtension(path);
        }
        try (Stream<Path> all = Files.walk(path)) {
            Iterator<Path> files = all.filter(ParquetFiles::isPart).iterator();
            boolean only = files.hasNext();
            while (only && files.hasNext()) {
                only = hasExtension(files.next());
            }
            return only;
        }
    }

    public static boolean hasExtension(Path file) {
        return file.toString().toLowerCase(Locale.ROOT).matches("(?s).*\\.(parquet|pq)");
    }

    private static boolean isPart(Path file) {
        return Files.isRegularFile(file) && !String.valueOf(file.getFileName()).matches("(?s)[._].*");
    }

    static List<Path> partsOf(Path path) throws IOException {
        if (!Files.isDirectory(path)) {
            return List.of(path);
        }
        try (Stream<Path> all = Files.walk(path)) {
            List<Path> files = all.filter(ParquetFiles::isPart).sorted().toList();
            if (files.stream().anyMatch(part -> path.relativize(part).getNameCount() > 1)) {
                throw new IOException(path + " is partitioned, and the columns in its folders' names would be lost."
                        + " Save it without partitions.");
            }
            return files;
        }
    }

    /** Call this before {@link ParquetInput} or {@link ParquetOutput} is first used. */
    public static void requireLibrary() throws IOException {
        if (ParquetFiles.class.getResource("/blue/strategic/parquet/ParquetReader.class") == null) {
            throw new IOException("Parquet needs blue.strategic.parquet:parquet-floor:2.3 on the classpath.");
        }
    }
}
