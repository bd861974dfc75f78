package org.psd4j.internal.kernel;

import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.kernel.heap.HeapKernels;
import org.psd4j.internal.kernel.heap.NativeLibrary;
import org.psd4j.internal.kernel.nd4j.Nd4jKernels;

/** Picks the kernel path from the data type, the backend, the JVM and {@code -Dpsd4j.kernels}. */
final class KernelChoice {
    private static final Kernels FLOAT = new Nd4jKernels(DataType.FLOAT);
    private static final Kernels DOUBLE = new Nd4jKernels(DataType.DOUBLE);
    private static final Kernels BEST = Nd4j.getEnvironment().isCPU() && Jvm.optimises() ? new HeapKernels() : FLOAT;

    private KernelChoice() {}

    static Kernels forType(DataType type) {
        NativeLibrary.requireChoice();
        Kernels forFloat = forFloat(System.getProperty("psd4j.kernels", ""));
        return switch (type) {
            case FLOAT -> forFloat;
            case DOUBLE -> DOUBLE;
            default -> FLOAT; // half precision is stored, but too coarse to compute in
        };
    }

    private static Kernels forFloat(String forced) {
        return switch (forced) {
            case "" -> BEST;
            case "nd4j" -> FLOAT;
            case "vector" -> {
                if (!BEST.name().equals("vector")) {
                    throw new IllegalStateException(
                            "-Dpsd4j.kernels=vector needs the CPU backend and a JVM started with " + Jvm.VECTOR_FLAG
                                    + ", with fused multiply-add and its optimising compiler.");
                }
                yield BEST;
            }
            default ->
                throw new IllegalStateException("-Dpsd4j.kernels must be nd4j or vector, but is " + forced + ".");
        };
    }
}
