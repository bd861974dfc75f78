package org.psd4j.spark.internal;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import org.apache.commons.lang3.SerializationUtils;

/**
 * Turns values into bytes, so that they travel under either of Spark's serialisers. Kryo can copy neither Java records
 * nor DL4J's objects.
 */
final class Wire {
    private Wire() {}

    static byte[] pack(Serializable value) {
        return SerializationUtils.serialize(value);
    }

    /**
     * Reads a value back. {@code SerializationUtils} would not do: on an executor, its class loader cannot see the
     * job's jars.
     */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // the bytes are always those of pack
    static <T> T unpack(byte[] bytes) {
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
            return (T) in.readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalStateException("The driver and the executors need the same psd4j and DL4J jars.", e);
        }
    }
}
