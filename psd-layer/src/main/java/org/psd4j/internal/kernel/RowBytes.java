package org.psd4j.internal.kernel;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Rows as bytes of their kernel path's type, to keep on the heap or send to another machine without loss. */
public final class RowBytes {
    private RowBytes() {}

    public static List<byte[]> pack(Matrix matrix) {
        double[] values = matrix.toDoubles();
        int width = matrix.columns();
        int size = matrix.kernels().dataType().width();
        List<byte[]> rows = new ArrayList<>();
        for (int start = 0; start < values.length; start += width) {
            ByteBuffer row = ByteBuffer.allocate(width * size).order(ByteOrder.LITTLE_ENDIAN);
            for (int column = 0; column < width; column++) {
                if (size == Double.BYTES) {
                    row.putDouble(values[start + column]);
                } else {
                    row.putFloat((float) values[start + column]);
                }
            }
            rows.add(row.array());
        }
        return rows;
    }

    public static Matrix unpack(Kernels kernels, List<byte[]> rows) {
        int size = kernels.dataType().width();
        int width = rows.get(0).length / size;
        double[] values = new double[rows.size() * width];
        for (int i = 0; i < rows.size(); i++) {
            ByteBuffer row = ByteBuffer.wrap(rows.get(i)).order(ByteOrder.LITTLE_ENDIAN);
            for (int column = 0; column < width; column++) {
                values[i * width + column] =
                        size == Double.BYTES ? row.getDouble(column * size) : row.getFloat(column * size);
            }
        }
        return kernels.matrix(values, rows.size(), width);
    }
}
