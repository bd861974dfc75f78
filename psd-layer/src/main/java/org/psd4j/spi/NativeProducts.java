package org.psd4j.spi;

import java.nio.ByteBuffer;

/**
 * Matrix products by a native library, which {@code ServiceLoader} finds. Before it trusts a shape, psd4j checks that
 * the library gives exactly what its own loops give. All buffers are direct and in native order, and hold their
 * matrices row by row from their start.
 */
public interface NativeProducts {

    /** The rows of the left side that a kernel multiplies at once. */
    int TILE_ROWS = 24;

    /**
     * The size of a right side.
     *
     * @param bytes whether unsigned bytes multiply signed ones. Otherwise both sides are floats; the result always is
     */
    record Shape(int depth, int width, boolean bytes) {

        /** {@return the size of one value of either side} */
        public int valueBytes() {
            return bytes ? 1 : Float.BYTES;
        }
    }

    /** Products of one shape, on the thread that made it and no other. The collector frees what it holds. */
    interface Kernel {

        /** {@return the size of a packed right side} */
        int packedBytes();

        /** Writes a right side in the form that every kernel of this shape multiplies by. */
        void pack(ByteBuffer right, ByteBuffer packed);

        /** Multiplies this many tiles of rows by a packed right side. */
        void multiply(ByteBuffer rows, int tiles, ByteBuffer packed, ByteBuffer out);
    }

    /** {@return the library's name, in lower case} */
    String name();

    /** {@return a kernel for the calling thread} */
    Kernel kernel(Shape shape);
}
