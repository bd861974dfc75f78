package org.psd4j.spi;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes a file beside its destination and then renames it, so that a failure or a kill leaves the old one whole. */
public final class AtomicFile {
    private static final Set<StandardOpenOption> CREATE =
            Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    private static final FileAttribute<?> OWNER_ONLY =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

    private AtomicFile() {}

    /** Fills the empty file at the given path. It must not delete the file, whose permissions are already set. */
    @FunctionalInterface
    public interface Content {
        void writeTo(Path file) throws IOException;
    }

    /**
     * Writes a file whole or not at all. A file that is replaced keeps its permissions.
     *
     * @throws IOException if the file cannot be written; the message names it
     */
    public static void write(Path destination, Content content) throws IOException {
        requireWritable(destination);
        // Renaming over a link would replace the link and leave the user's file as it was.
        Path target = Files.exists(destination) ? destination.toRealPath() : destination;
        Path partial = partial(target);
        try {
            PosixFileAttributeView view = Files.getFileAttributeView(target, PosixFileAttributeView.class);
            PosixFileAttributes old = view != null && Files.exists(target) ? view.readAttributes() : null;
            try (FileChannel channel =
                    old == null ? FileChannel.open(partial, CREATE) : FileChannel.open(partial, CREATE, OWNER_ONLY)) {
                content.writeTo(partial);
                if (old != null) {
                    copyAccess(old, partial);
                }
                channel.force(true);
            }
            Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw naming(destination, e);
        } catch (UncheckedIOException e) {
            IOException named = naming(destination, e.getCause());
            throw new UncheckedIOException(named.getMessage(), named);
        } finally {
            Files.deleteIfExists(partial);
        }
        syncFolderOf(partial);
    }

    private static void copyAccess(PosixFileAttributes old, Path file) throws IOException {
        Set<PosixFilePermission> permissions = new HashSet<>(old.permissions());
        PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
        if (!view.readAttributes().group().equals(old.group())) {
            try {
                view.setGroup(old.group());
            } catch (FileSystemException notAMember) {
                // The old group's rights must not pass to another group.
                permissions.removeAll(PosixFilePermissions.fromString("---rwx---"));
            }
        }
        // A file system that gives all its files one mode, such as FAT, may refuse to set even that mode.
        if (!view.readAttributes().permissions().equals(permissions)) {
            view.setPermissions(permissions);
        }
    }

    /** Until its folder is synced, a power cut can undo a rename. */
    private static void syncFolderOf(Path file) {
        try (FileChannel folder = FileChannel.open(file.resolveSibling("."))) {
            folder.force(true);
        } catch (IOException ignored) {
            // Windows and some network file systems cannot sync a folder. The file is whole and in place regardless.
        }
    }

    /** The system's own messages name either no file or the partial one. */
    private static IOException naming(Path destination, @Nullable IOException cause) {
        String reason = cause instanceof FileSystemException problem && problem.getReason() != null
                ? problem.getReason()
                : Objects.requireNonNull(cause).getMessage();
        return new IOException("Cannot write " + destination + ": " + reason, cause);
    }

    /**
     * Fails now if {@link #write} would, so that no work is done in vain. Missing folders are made.
     *
     * @throws IOException if the destination is not a file, or no file can be made beside it
     */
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

    /**
     * Opens a temporary file that disappears when it is closed, or the process ends.
     *
     * @return a channel for reading and writing
     * @throws IOException if the file cannot be made
     */
    public static FileChannel scratch() throws IOException {
        return FileChannel.open(
                Files.createTempFile("psd4j", ".rows"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }
}
