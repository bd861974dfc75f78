package org.psd4j;

import java.util.concurrent.atomic.AtomicBoolean;
import org.nd4j.linalg.api.buffer.DataType;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.heap.NativeLibrary;
import org.psd4j.spi.Workers;
import org.slf4j.LoggerFactory;

/** The arithmetic under every PSD layer and solver in this JVM. */
public final class PsdKernels {
    private static final AtomicBoolean STARTED = new AtomicBoolean();

    private PsdKernels() {}

    /**
     * Starts ND4J and the kernels on a thread of their own, and returns at once. That takes about half a second, so a
     * program that calls this first has its first answer sooner. Later calls do nothing.
     */
    public static void warmUp() {
        if (!STARTED.getAndSet(true)) {
            LoggerFactory.getILoggerFactory(); // SLF4J complains if two threads start it at once
            Thread thread = new Thread(PsdKernels::name, "psd4j-warm-up");
            thread.setDaemon(true);
            thread.start();
        }
    }

    /** {@return {@code "vector"}, {@code "plain"} or {@code "nd4j"}: the path that FLOAT networks run on} */
    public static String name() {
        return Kernels.forType(DataType.FLOAT).name();
    }

    /**
     * Says who multiplies large matrices: psd-onednn if it is on the classpath and runs here, unless {@code
     * -Dpsd4j.products=java}. Results do not depend on it. This call loads the library, which otherwise waits until the
     * work repays it.
     *
     * @return {@code "onednn"}, {@code "java"} or {@code "nd4j"}
     */
    public static String products() {
        return name().equals("nd4j") ? "nd4j" : NativeLibrary.name();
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
