package org.psd4j.zoo.data;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Files under a folder, sorted by path, whose subfolders are the classes. Hidden files and {@code __MACOSX} are passed
 * over.
 */
record ClassFolder(Path root, List<Path> files) {

    /** Lists the files whose names pass a test, or takes one file. */
    static ClassFolder list(Path path, Predicate<String> wanted) throws IOException {
        if (Files.isRegularFile(path)) {
            return new ClassFolder(
                    Objects.requireNonNull(path.toAbsolutePath().getParent()), List.of(path.toAbsolutePath()));
        }
        try (Stream<Path> all = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
            return new ClassFolder(
                    path,
                    all.filter(file -> wanted.and(ClassFolder::isVisible).test(name(path.relativize(file)))
                                    && !Files.isDirectory(file))
                            .sorted(Comparator.comparing(file -> name(path.relativize(file))))
                            .toList());
        }
    }

    static boolean isVisible(String relativePath) {
        return Arrays.stream(relativePath.split("/"))
                .noneMatch(part -> part.startsWith(".") || part.equals("__MACOSX"));
    }

    /** Each file's class, and its path for an id. */
    Annotations annotations() {
        return new Annotations(
                files.size(),
                this::label,
                List.of("path"),
                row -> List.of(name(root.relativize(files.get(row)))),
                null);
    }

    private String label(int row) {
        Path relative = root.relativize(files.get(row));
        return relative.getNameCount() > 1 ? name(relative.getName(0)) : "";
    }

    /** The same on every system. */
    private static String name(Path relative) {
        return Annotations.composed(relative.toString().replace(File.separatorChar, '/'));
    }
}
