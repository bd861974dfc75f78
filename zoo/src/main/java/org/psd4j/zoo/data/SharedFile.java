package org.psd4j.zoo.data;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** An open file that many threads read. A {@code FileChannel} would close for all of them when one is interrupted. */
final class SharedFile implements Closeable {
    private final RandomAccessFile file;
    private final @Nullable File temporary;
    private boolean closed;

    /** Writes a temporary file's bytes. */
    interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private SharedFile(RandomAccessFile file, @Nullable File temporary) {
        this.file = file;
        this.temporary = temporary;
    }

    static SharedFile open(Path path) throws IOException {
        return path.getFileSystem().equals(FileSystems.getDefault())
                ? new SharedFile(new RandomAccessFile(path.toFile(), "r"), null)
                : temporary(out -> Files.copy(path, out));
    }

    /** Makes a file that disappears when it is closed, or the process ends. */
    static SharedFile temporary(Content content) throws IOException {
        File path = Files.createTempFile("psd4j", ".rows").toFile();
        RandomAccessFile file = new RandomAccessFile(path, "rw");
        boolean unlinked = path.delete();
        if (!unlinked) {
            path.deleteOnExit(); // Windows cannot delete an open file
        }
        SharedFile shared = new SharedFile(file, unlinked ? null : path);
        try {
            OutputStream out = new BufferedOutputStream(new FileOutputStream(file.getFD()), 1 << 16);
            content.writeTo(out);
            out.flush();
            return shared;
        } catch (IOException | RuntimeException e) {
            shared.close();
            throw e;
        }
    }

    /** Fills a part of {@code target} with the bytes from the given position on. */
    synchronized void read(long position, byte[] target, int offset, int length) throws IOException {
        if (closed) {
            throw new IllegalStateException("These samples have been closed, so they cannot be read.");
        }
        if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException("Reading was interrupted.");
        }
        file.seek(position);
        file.readFully(target, offset, length);
    }

    @Override
    public synchronized void close() {
        closed = true;
        try {
            file.close();
            if (temporary != null) {
                Files.deleteIfExists(temporary.toPath());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
