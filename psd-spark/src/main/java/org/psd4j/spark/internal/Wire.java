package org.psd4j.spark.internal;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import org.apache.commons.lang3.SerializationUtils;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.internal.layer.PsdRuntime;

/** Values as bytes, so that they travel under either of Spark's serialisers: Kryo copies neither records nor DL4J's. */
final class Wire {
    private Wire() {}

    static byte[] pack(Serializable value) {
        return SerializationUtils.serialize(value);
    }

    /** Not by {@code SerializationUtils}, whose class loader on an executor cannot see the job's jars. */
    static <T> T unpack(byte[] bytes, Class<T> type) {
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
            return type.cast(in.readObject());
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalStateException("The driver and the executors need the same psd4j and DL4J jars.", e);
        }
    }

    static float[] floats(INDArray array) {
        return floats(Kernels.forType(DataType.FLOAT).samples(array.reshape(1, -1)));
    }

    static float[] floats(Matrix matrix) {
        double[] values = matrix.toDoubles();
        float[] floats = new float[values.length];
        for (int i = 0; i < values.length; i++) {
            floats[i] = (float) values[i];
        }
        return floats;
    }

    static INDArray array(float[] values, DataType type) {
        return Nd4j.createFromArray(values).castTo(type);
    }

    /** Takes values as samples for a layer, one after another. */
    static Matrix samples(float[] values, PsdRuntime layer) {
        int width = layer.spec().sampleSize();
        return layer.kernels().matrix(Vectors.generate(values.length, i -> values[i]), values.length / width, width);
    }
}
