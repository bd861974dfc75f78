package org.psd4j.internal.kernel.heap;

import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Jvm;
import org.psd4j.spi.NativeProducts;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the {@link NativeProducts} on the classpath. Loading them takes about half a second, so it waits until there
 * has been enough work to repay that, and then runs beside the work. No result depends on when it ends.
 */
public final class NativeLibrary {

    private static final Logger LOG = LoggerFactory.getLogger(NativeLibrary.class);
    private static final String PROPERTY = "psd4j.products";

    /** This many multiplications take Java about as long as the library takes to load. */
    private static final long REPAYING_WORK = Jvm.hasVectors() ? 20_000_000_000L : 5_000_000_000L;

    private static final AtomicLong WORK = new AtomicLong();
    private static volatile @Nullable NativeProducts loaded;
    private static boolean tried;

    private NativeLibrary() {}

    /** Obeys {@code -Dpsd4j.products}. */
    public static void requireChoice() {
        String choice = System.getProperty(PROPERTY, "");
        if (!Set.of("", "java", "native").contains(choice)) {
            throw new IllegalStateException("-D" + PROPERTY + " must be java or native, but is " + choice + ".");
        }
        if (choice.equals("native") && loaded == null && load() == null) {
            throw new IllegalStateException(
                    "-D" + PROPERTY + "=native needs psd-onednn on the classpath, on Linux on x86-64 with FMA.");
        }
    }

    /** Loads the library now, and names it. */
    public static String name() {
        NativeProducts library = load();
        return library == null ? "java" : library.name();
    }

    /** Counts some multiplications that the library could take over, and returns it if it is ready. */
    static @Nullable NativeProducts offer(long work) {
        NativeProducts library = loaded;
        if (library == null && WORK.get() < REPAYING_WORK) {
            long before = WORK.getAndAdd(work);
            if (before < REPAYING_WORK && before + work >= REPAYING_WORK) {
                // The JVM waits for this thread, since exiting in the middle of loading a library can crash it.
                Thread thread = new Thread(NativeLibrary::load, "psd4j-native-products");
                thread.setDaemon(false);
                thread.start();
            }
        }
        return library;
    }

    private static synchronized @Nullable NativeProducts load() {
        if (!tried && Jvm.hasFma() && !System.getProperty(PROPERTY, "").equals("java")) {
            tried = true;
            try {
                loaded = ServiceLoader.load(NativeProducts.class, NativeProducts.class.getClassLoader())
                        .findFirst()
                        .orElse(null);
            } catch (ServiceConfigurationError | LinkageError e) {
                LOG.info("psd4j is using its own products: {}", ExceptionUtils.getRootCauseMessage(e));
            }
        }
        return loaded;
    }
}
