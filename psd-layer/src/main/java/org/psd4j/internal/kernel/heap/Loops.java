package org.psd4j.internal.kernel.heap;

import org.psd4j.internal.kernel.Jvm;

/**
 * The innermost loops of the heap kernels. They use the Vector API where this JVM supports it, and otherwise plain
 * Java.
 */
final class Loops {
    static final FlatLoops FLAT = choose(new FlatLoops());
    static final RowLoops ROWS = choose(new RowLoops());
    static final ImageLoops IMAGES = choose(new ImageLoops());
    static final StepLoops STEPS = choose(new StepLoops());
    static final Products PRODUCTS = choose(new Products());

    private Loops() {}

    /** By name, so that nothing links to the incubator module on a JVM that lacks it. */
    @SuppressWarnings("unchecked") // each vector class extends its plain one
    private static <T> T choose(T plain) {
        return Jvm.hasVectors() ? (T) Simd.vectorPart(plain.getClass().getSimpleName()) : plain;
    }
}
