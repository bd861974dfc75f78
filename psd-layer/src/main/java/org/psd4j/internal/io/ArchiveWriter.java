package org.psd4j.internal.io;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.LocalDateTime;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Streams entries into a zip file. They have a fixed time stamp, so that equal contents give equal files. */
public final class ArchiveWriter implements Closeable {
    private final ZipOutputStream zip;

    /** Closing this writer ends the zip file, and leaves {@code out} open. */
    public ArchiveWriter(OutputStream out) {
        zip = new ZipOutputStream(new BufferedOutputStream(out) {
            @Override
            public void close() throws IOException {
                flush();
            }
        });
        zip.setLevel(Deflater.BEST_SPEED); // weights hardly compress
    }

    public void add(String name, byte[] bytes) throws IOException {
        begin(name);
        zip.write(bytes);
    }

    /** Adds an array in ND4J's binary format, with no copy of it on the heap. */
    public void add(String name, INDArray array) throws IOException {
        begin(name);
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(zip));
        Nd4j.write(array, out);
        out.flush();
    }

    private void begin(String name) throws IOException {
        ZipEntry header = new ZipEntry(name);
        header.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
        zip.putNextEntry(header);
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }
}
