package org.psd4j.internal.kernel;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What this JVM can make of the heap kernels. Each shortcoming is logged once, with its cure. */
public final class Jvm {
    static final String VECTOR_FLAG = "--add-modules jdk.incubator.vector";

    private static final Logger LOG = LoggerFactory.getLogger(Jvm.class);
    private static final boolean OPTIMISES = checkCompiler();
    private static final boolean FMA = is("UseFMA", "true");
    private static final boolean VECTORS = OPTIMISES && checkVectors();

    private Jvm() {}

    /** Whether the Vector API is there, and will be compiled to vector instructions. */
    public static boolean hasVectors() {
        return VECTORS;
    }

    /** Whether {@code Math.fma} is known to be one instruction. Otherwise it may be a thousand times slower. */
    public static boolean hasFma() {
        return FMA || VECTORS;
    }

    /** Whether the optimising compiler runs, without which any loop in Java is slow. */
    static boolean optimises() {
        return OPTIMISES;
    }

    private static boolean checkCompiler() {
        String level = option("TieredStopAtLevel").orElse("4");
        boolean stopsEarly = !level.equals("4") && is("TieredCompilation", "true");
        if (stopsEarly || is("UseCompiler", "false")) {
            LOG.warn(
                    "psd4j is using its slow ND4J kernels, since its own cannot be compiled under {}.",
                    stopsEarly
                            ? "-XX:TieredStopAtLevel=" + level + ", which spring-boot:run and some IDEs set"
                            : "-Xint");
            return false;
        }
        return true;
    }

    private static boolean checkVectors() {
        if (ModuleLayer.boot().findModule("jdk.incubator.vector").isEmpty()) {
            LOG.warn(
                    "psd4j is using its plain Java loops. For two or three times the speed, start Java with {}.",
                    VECTOR_FLAG);
            return false;
        }
        if (is("UseFMA", "false")) {
            LOG.warn("psd4j is using its plain Java loops, since the vector ones cannot be compiled without fused"
                    + " multiply-add (-XX:-UseFMA, or a processor that lacks it).");
            return false;
        }
        if (is("UseAVX", "2") && hasAvx512()) {
            LOG.warn("This processor has AVX-512, which Java is not using."
                    + " -XX:UseAVX=3 makes psd4j up to twice as fast.");
        }
        return true;
    }

    /** Only Linux is asked. */
    private static boolean hasAvx512() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
            return lines.filter(line -> line.startsWith("flags")).limit(1).anyMatch(line -> line.contains(" avx512vl"));
        } catch (IOException | UncheckedIOException e) {
            return false;
        }
    }

    private static boolean is(String name, String value) {
        return option(name).filter(value::equals).isPresent();
    }

    /** Empty on a JVM that is not HotSpot, or has no such option on this processor. */
    private static Optional<String> option(String name) {
        try {
            return ModuleLayer.boot()
                    .findModule("jdk.management")
                    .map(any -> ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                            .getVMOption(name)
                            .getValue());
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }
}
