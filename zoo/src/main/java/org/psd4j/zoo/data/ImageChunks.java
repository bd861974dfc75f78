package org.psd4j.zoo.data;

import java.io.EOFException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Finds the chunks of PNG and WebP files that OpenCV passes over. */
final class ImageChunks {
    private static final int WEBP_CANVAS_SIZE_AT = 24;
    private static final int FRAME_SIZE_AT = 6;
    private static final int FRAME_DATA_AT = 16;
    private static final int HAS_ALPHA = 0x10;

    private ImageChunks() {}

    /** A frame of an animation as a file of its own, with its place on the canvas. */
    record Frame(byte[] still, int left, int top, int canvasWidth, int canvasHeight) {}

    /** Returns the first chunk of this name. A PNG's chunk is a length, a name, the data and a checksum. */
    static byte @Nullable [] png(byte[] file, String name) {
        ByteBuffer in = ByteBuffer.wrap(file);
        for (long at = 8; at + 8 <= file.length; ) {
            long length = Integer.toUnsignedLong(in.getInt((int) at));
            if (isNamed(file, at + 4, name)) {
                return data(file, at + 8, length);
            }
            at += 12 + length;
        }
        return null;
    }

    /** Returns the first chunk of this name. A WebP's chunk is a name, a length and the data, padded to be even. */
    static byte @Nullable [] webp(byte[] file, String name) {
        ByteBuffer in = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
        for (long at = 12; at + 8 <= file.length; ) {
            long length = Integer.toUnsignedLong(in.getInt((int) at + 4));
            if (isNamed(file, at, name)) {
                return data(file, at + 8, length);
            }
            at += 8 + length + length % 2;
        }
        return null;
    }

    /** Returns null for a still WebP. OpenCV decodes no animation, so the frame's data gets a still file's header. */
    static @Nullable Frame firstWebpFrame(byte[] file) throws EOFException {
        byte[] frame = webp(file, "ANMF");
        if (frame == null) {
            return null;
        }
        if (frame.length <= FRAME_DATA_AT) {
            throw new EOFException();
        }
        int length = frame.length - FRAME_DATA_AT;
        ByteBuffer still = ByteBuffer.allocate(30 + length).order(ByteOrder.LITTLE_ENDIAN);
        // The animation's own first 20 bytes are "RIFF", a length, "WEBP", "VP8X" and that chunk's length.
        still.put(file, 0, 20).putInt(4, 22 + length).putInt(HAS_ALPHA);
        still.put(frame, FRAME_SIZE_AT, 6).put(frame, FRAME_DATA_AT, length);
        return new Frame(
                still.array(),
                2 * uint24(frame, 0),
                2 * uint24(frame, 3),
                1 + uint24(file, WEBP_CANVAS_SIZE_AT),
                1 + uint24(file, WEBP_CANVAS_SIZE_AT + 3));
    }

    private static boolean isNamed(byte[] file, long at, String name) {
        return new String(file, (int) at, 4, StandardCharsets.US_ASCII).equals(name);
    }

    private static byte[] data(byte[] file, long at, long length) {
        return Arrays.copyOfRange(file, (int) at, (int) Math.min(file.length, at + length));
    }

    private static int uint24(byte[] bytes, int at) {
        return (bytes[at] & 0xFF) | (bytes[at + 1] & 0xFF) << 8 | (bytes[at + 2] & 0xFF) << 16;
    }
}
