package org.psd4j.spark.internal;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import org.apache.commons.lang3.SerializationUtils;

/** Values as bytes, so that they travel under either of Spark's serialisers: Kryo copies neither records nor DL4J's. */
final class Wire {
    private Wire() {}

    static byte[] pack(Serializable value) {
        return SerializationUtils.serialize(value);
    }

    /** Not by {@code SerializationUtils}, whose class loader on an executor cannot see the job's jars. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // the bytes are always those of pack
    static <T> T unpack(byte[] bytes) {
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
            return (T) in.readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalStateException("The driver and the executors need the same psd4j and DL4J jars.", e);
        }
    }
}
