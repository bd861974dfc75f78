/**
 * The heap kernels, for FLOAT on the CPU. Their innermost loops are plain Java, and the classes whose names start with
 * "Vector" override those with the Vector API. Every value is summed in a fixed order by one thread, and no operation
 * is used whose result changes once it is compiled, so the bits do not depend on the thread count or on warm-up.
 */
package org.psd4j.internal.kernel.heap;
