package org.psd4j.internal.kernel;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.kernel.nd4j.Nd4jKernels;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Picks the kernel path from the data type, the backend, the JVM's modules and {@code -Dpsd4j.kernels}. */
final class KernelChoice {
    private static final Logger LOG = LoggerFactory.getLogger(KernelChoice.class);
    private static final String FLAG = "--add-modules jdk.incubator.vector";
    private static final Kernels FLOAT = new Nd4jKernels(DataType.FLOAT);
    private static final Kernels DOUBLE = new Nd4jKernels(DataType.DOUBLE);
    private static final @Nullable Kernels VECTOR = loadVectorKernels();

    private KernelChoice() {}

    static Kernels forType(DataType type) {
        Kernels forFloat = forFloat(System.getProperty("psd4j.kernels", ""));
        return switch (type) {
            case FLOAT -> forFloat;
            case DOUBLE -> DOUBLE;
            default -> FLOAT; // half precision is stored, but too coarse to compute in
        };
    }

    private static Kernels forFloat(String forced) {
        return switch (forced) {
            case "" -> VECTOR == null ? FLOAT : VECTOR;
            case "nd4j" -> FLOAT;
            case "vector" -> {
                if (VECTOR == null) {
                    throw new IllegalStateException(
                            "-Dpsd4j.kernels=vector needs the CPU backend and a JVM started with " + FLAG
                                    + ", fused multiply-add and its optimising compiler.");
                }
                yield VECTOR;
            }
            default ->
                throw new IllegalStateException("-Dpsd4j.kernels must be nd4j or vector, but is " + forced + ".");
        };
    }

    /** Unless HotSpot's optimising compiler turns them into instructions, vector operations are very slow. */
    private static Optional<String> compilerObstacle() {
        if (ModuleLayer.boot().findModule("jdk.management").isEmpty()) {
            return Optional.empty();
        }
        try {
            HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
            if (vm.getVMOption("UseFMA").getValue().equals("false")) {
                return Optional.of("without fused multiply-add (-XX:-UseFMA, or a processor that lacks it)");
            }
            if (vm.getVMOption("UseCompiler").getValue().equals("false")) {
                return Optional.of("under -Xint");
            }
            String level = vm.getVMOption("TieredStopAtLevel").getValue();
            boolean stopsEarly = !level.equals("4")
                    && vm.getVMOption("TieredCompilation").getValue().equals("true");
            return stopsEarly
                    ? Optional.of("under -XX:TieredStopAtLevel=" + level + ", which spring-boot:run and some IDEs set")
                    : Optional.empty();
        } catch (IllegalArgumentException notHotSpot) {
            return Optional.empty();
        }
    }

    private static @Nullable Kernels loadVectorKernels() {
        if (!Nd4j.getEnvironment().isCPU()) {
            return null;
        }
        if (ModuleLayer.boot().findModule("jdk.incubator.vector").isEmpty()) {
            LOG.warn("psd4j is using its slower ND4J kernels. For the fast ones, start Java with {}.", FLAG);
            return null;
        }
        Optional<String> obstacle = compilerObstacle();
        if (obstacle.isPresent()) {
            LOG.warn(
                    "psd4j is using its slower ND4J kernels, since the fast ones cannot be compiled {}.",
                    obstacle.get());
            return null;
        }
        try {
            // By name, so that nothing links to the incubator module on a JVM that lacks it.
            return Class.forName("org.psd4j.internal.kernel.vector.VectorKernels")
                    .asSubclass(Kernels.class)
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("The vector kernels are missing from psd-layer.", e);
        }
    }
}
