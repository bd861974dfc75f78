package org.psd4j.spi;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.UUID;

/** Writes a file beside its destination and then renames it, so that a failure or a kill leaves the old one whole. */
public final class AtomicFile {
    private AtomicFile() {}

    /** Fills the file at the given path, which does not exist yet. */
    @FunctionalInterface
    public interface Content {
        void writeTo(Path file) throws IOException;
    }

    public static void write(Path destination, Content content) throws IOException {
        requireWritable(destination);
        // Renaming over a link would replace the link and leave the user's file as it was.
        Path target = Files.exists(destination) ? destination.toRealPath() : destination;
        Path partial = partial(target);
        try {
            content.writeTo(partial);
            try (FileChannel channel = FileChannel.open(partial, StandardOpenOption.WRITE)) {
                channel.force(true);
            }
            Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    /** Fails now if {@link #write} would, so that no work is done in vain. Missing folders are made. */
    public static void requireWritable(Path destination) throws IOException {
        if (Files.exists(destination) && !Files.isRegularFile(destination)) {
            throw new IOException("Cannot write " + destination + ": it is a folder or a device, not a file.");
        }
        Path probe = partial(destination);
        Path folder = Objects.requireNonNull(probe.getParent());
        try {
            if (!Files.isDirectory(folder)) {
                Files.createDirectories(folder);
            }
            Files.delete(Files.createFile(probe));
        } catch (FileSystemException e) {
            throw new IOException("Cannot write " + destination + ": no file can be made in " + folder + ".", e);
        }
    }

    private static Path partial(Path destination) {
        return destination.toAbsolutePath().resolveSibling(".psd4j-" + UUID.randomUUID() + ".partial");
    }

    /** Opens a temporary file that disappears when it is closed, or the process ends. */
    public static FileChannel scratch() throws IOException {
        return FileChannel.open(
                Files.createTempFile("psd4j", ".rows"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }
}
