package org.psd4j.zoo.data;

import java.nio.ByteBuffer;
import org.bytedeco.javacpp.indexer.HalfIndexer;
import org.nd4j.shade.guava.primitives.UnsignedLong;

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
    F8;

    int bytes() {
        return name().charAt(1) - '0';
    }

    float next(ByteBuffer in) {
        return switch (this) {
            case B1, I1 -> in.get();
            case I2 -> in.getShort();
            case I4 -> in.getInt();
            case I8 -> (float) in.getLong();
            case U1 -> Byte.toUnsignedInt(in.get());
            case U2 -> Short.toUnsignedInt(in.getShort());
            case U4 -> (float) Integer.toUnsignedLong(in.getInt());
            case U8 -> UnsignedLong.fromLongBits(in.getLong()).floatValue();
            case F2 -> HalfIndexer.toFloat(in.getShort());
            case F4 -> in.getFloat();
            case F8 -> (float) in.getDouble();
        };
    }
}
