package org.psd4j.internal.io;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.utils.MultiReadOnlySeekableByteChannel;
import org.apache.commons.compress.utils.SeekableInMemoryByteChannel;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * A zip file, open for reading. Only its directory and the entries that are asked for are read, so a large file of
 * another kind is refused at once. The JDK's own {@code ZipFile} cannot read from memory or from another file system.
 */
public final class Archive implements Closeable {
    private static final byte[] SIGNATURE = {'P', 'K'};
    private static final int BLOCK_BYTES = 1 << 24;

    private final ZipFile zip;
    private final String source;
    private final String kind;

    private Archive(SeekableByteChannel bytes, String source, String kind) throws IOException {
        this.source = source;
        this.kind = kind;
        if (!isZip(Channels.newInputStream(bytes).readNBytes(SIGNATURE.length))) {
            throw new IOException("%s is not a %s: it is not a zip file, or is truncated.".formatted(source, kind));
        }
        try {
            zip = new ZipFile(
                    bytes,
                    source,
                    StandardCharsets.UTF_8.name(),
                    /* useUnicodeExtraFields= */ false,
                    /* ignoreLocalFileHeader= */ true);
        } catch (IOException | RuntimeException e) {
            throw damaged(e);
        }
    }

    /** Opens a file; {@code kind} is what it ought to be, for messages. */
    public static Archive of(Path file, String kind) throws IOException {
        SeekableByteChannel bytes = Files.newByteChannel(file);
        try {
            return new Archive(bytes, file.toString(), kind);
        } catch (IOException e) {
            bytes.close();
            throw e;
        }
    }

    /** Reads a stream into memory, because a zip file's directory is at its end. The stream stays open. */
    public static Archive of(InputStream in, String kind) throws IOException {
        byte[] start = in.readNBytes(SIGNATURE.length);
        List<SeekableByteChannel> blocks = new ArrayList<>(List.of(new SeekableInMemoryByteChannel(start)));
        if (isZip(start)) {
            for (byte[] block = in.readNBytes(BLOCK_BYTES); block.length > 0; block = in.readNBytes(BLOCK_BYTES)) {
                blocks.add(new SeekableInMemoryByteChannel(block));
            }
        }
        return new Archive(new MultiReadOnlySeekableByteChannel(blocks), "The stream", kind);
    }

    private static boolean isZip(byte[] start) {
        return Arrays.equals(start, SIGNATURE);
    }

    /** The name of the file, for messages. */
    public boolean has(String name) {
        return zip.getEntry(name) != null;
    }

    public String source() {
        return source;
    }

    /** Opens an entry. Its checksum is verified first, so that a damaged length cannot ask for terabytes of memory. */
    public InputStream open(String name) throws IOException {
        ZipArchiveEntry entry = zip.getEntry(name);
        if (entry == null) {
            throw new IOException("%s is not a %s: it has no %s.".formatted(source, kind, name));
        }
        try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
            in.transferTo(OutputStream.nullOutputStream());
            if (in.getChecksum().getValue() != entry.getCrc()) {
                throw new IOException("The checksum of " + name + " is wrong.");
            }
        } catch (IOException | RuntimeException e) {
            throw damaged(e);
        }
        return new BufferedInputStream(zip.getInputStream(entry));
    }

    public String text(String name) throws IOException {
        try (InputStream in = open(name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    public INDArray array(String name) throws IOException {
        try (InputStream in = open(name)) {
            return Nd4j.read(in);
        }
    }

    private IOException damaged(Exception cause) {
        return new IOException(source + " is truncated or damaged. Copy it again.", cause);
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }
}
