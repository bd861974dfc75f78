package org.psd4j.internal.io;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** A zip file's entries, held in memory and checked against their checksums. */
public record Archive(String source, Map<String, byte[]> entries) {

    /** Starts the 22 bytes that end every zip file, before a comment of at most 65,535. */
    private static final String END_RECORD = "PK\5\6";

    /** Reads every entry; {@code kind} is what the file ought to be, for messages. */
    public static Archive read(InputStream in, String source, String kind) throws IOException {
        Map<String, byte[]> entries = new LinkedHashMap<>();
        byte[] bytes = in.readAllBytes();
        ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(bytes));
        try {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                entries.put(entry.getName(), zip.readAllBytes());
            }
        } catch (EOFException | ZipException e) {
            throw new IOException(source + " is truncated or damaged. Copy it again.", e);
        }
        if (entries.isEmpty()) {
            throw new IOException("%s is not a %s: it is not a zip file, or is truncated.".formatted(source, kind));
        }
        int tail = Math.max(0, bytes.length - 65_557);
        if (!new String(bytes, tail, bytes.length - 18 - tail, StandardCharsets.ISO_8859_1).contains(END_RECORD)) {
            throw new IOException(source + " is truncated. Copy it again.");
        }
        return new Archive(source, entries);
    }

    /** Opens an entry; {@code kind} is what the file ought to be, for the message if it has none. */
    public InputStream open(String name, String kind) throws IOException {
        byte[] bytes = entries.get(name);
        if (bytes == null) {
            throw new IOException("%s is not a %s: it has no %s.".formatted(source, kind, name));
        }
        return new ByteArrayInputStream(bytes);
    }

    /** Writes the entries with no time stamps, so that equal contents give equal files. */
    public void write(OutputStream out) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(out))) {
            zip.setLevel(Deflater.BEST_SPEED); // weights hardly compress
            for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                ZipEntry header = new ZipEntry(entry.getKey());
                header.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
                zip.putNextEntry(header);
                zip.write(entry.getValue());
            }
        }
    }
}
