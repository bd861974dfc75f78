package org.psd4j;

import org.nd4j.linalg.api.buffer.DataType;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.spi.Workers;

/** The arithmetic under every PSD layer and solver in this JVM. */
public final class PsdKernels {
    private PsdKernels() {}

    /** {@return {@code "vector"} or {@code "nd4j"}: the path that FLOAT networks run on} */
    public static String name() {
        return Kernels.forType(DataType.FLOAT).name();
    }

    /** {@return the thread count, which starts as {@code -Dpsd4j.threads} or else the number of processors} */
    public static int threads() {
        return Workers.threads();
    }

    /**
     * Sets how many threads one call may use. Results do not depend on it. ND4J has threads of its own.
     *
     * @throws IllegalArgumentException if the count is below 1
     */
    public static void setThreads(int threads) {
        Workers.setThreads(threads);
    }
}
