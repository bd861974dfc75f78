package org.psd4j.zoo.job;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The pieces of a {@code .npy} file, for writing one without holding its array. */
final class Npy {
    private static final int PREFIX = 10;
    private static final int ALIGNMENT = 64;

    private Npy() {}

    static byte[] header(String type, long... shape) {
        // Exactly as NumPy spells it: ND4J's reader takes any trailing comma to mean one dimension.
        String sizes = Arrays.stream(shape).mapToObj(Long::toString).collect(Collectors.joining(", "))
                + (shape.length == 1 ? "," : "");
        String fields = "{'descr': '" + type + "', 'fortran_order': False, 'shape': (" + sizes + "), }";
        String padded = fields + " ".repeat(Math.floorMod(-PREFIX - fields.length() - 1, ALIGNMENT)) + "\n";
        return packed(
                PREFIX + padded.length(),
                buffer -> buffer.put("\u0093NUMPY\u0001\u0000".getBytes(StandardCharsets.ISO_8859_1))
                        .putShort((short) padded.length())
                        .put(padded.getBytes(StandardCharsets.ISO_8859_1)));
    }

    static byte[] bytes(float[] values) {
        return packed(
                values.length * Float.BYTES, buffer -> buffer.asFloatBuffer().put(values));
    }

    static byte[] bytes(double[] values) {
        return packed(
                values.length * Double.BYTES, buffer -> buffer.asDoubleBuffer().put(values));
    }

    static byte[] bytes(int[] values) {
        return packed(
                values.length * Integer.BYTES, buffer -> buffer.asIntBuffer().put(values));
    }

    static byte[] bytes(long... values) {
        return packed(
                values.length * Long.BYTES, buffer -> buffer.asLongBuffer().put(values));
    }

    private static byte[] packed(int length, Consumer<ByteBuffer> fill) {
        byte[] bytes = new byte[length];
        fill.accept(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));
        return bytes;
    }
}
