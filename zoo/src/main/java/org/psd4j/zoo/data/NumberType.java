package org.psd4j.zoo.data;

import java.nio.ByteBuffer;
import org.bytedeco.javacpp.indexer.HalfIndexer;
import org.nd4j.linalg.api.buffer.DataType;

/** The element types of array files, by NumPy's codes. */
enum NumberType {
    B1,
    I1,
    I2,
    I4,
    I8,
    U1,
    U2,
    U4,
    U8,
    F2,
    F4,
    F8,
    /** bfloat16, which NumPy lacks. */
    H2;

    int bytes() {
        return name().charAt(1) - '0';
    }

    /** Returns the {@link Storage#precision} of values of this type. */
    DataType precision() {
        return bytes() == 1 ? DataType.UINT8 : bytes() == 2 || this == F4 ? DataType.FLOAT : DataType.DOUBLE;
    }

    /** Fills the array with the next values. */
    void read(ByteBuffer in, double[] values) {
        for (int i = 0; i < values.length; i++) {
            values[i] = next(in);
        }
    }

    double next(ByteBuffer in) {
        return switch (this) {
            case B1, I1 -> in.get();
            case I2 -> in.getShort();
            case I4 -> in.getInt();
            case I8 -> (double) in.getLong();
            case U1 -> Byte.toUnsignedInt(in.get());
            case U2 -> Short.toUnsignedInt(in.getShort());
            case U4 -> (double) Integer.toUnsignedLong(in.getInt());
            case U8 -> unsigned(in.getLong());
            case F2 -> HalfIndexer.toFloat(in.getShort());
            case H2 -> Float.intBitsToFloat(in.getShort() << Short.SIZE);
            case F4 -> in.getFloat();
            case F8 -> in.getDouble();
        };
    }

    String safetensorsName() {
        return this == B1 ? "BOOL" : this == H2 ? "BF16" : name().substring(0, 1) + Byte.SIZE * bytes();
    }

    private static double unsigned(long bits) {
        return (double) bits + (bits < 0 ? 0x1p64 : 0);
    }
}
