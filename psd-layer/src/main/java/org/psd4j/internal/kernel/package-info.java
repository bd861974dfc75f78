/**
 * Arithmetic on buffers. Everything above is written once against {@link org.psd4j.internal.kernel.Matrix}, which has
 * two implementations: {@code nd4j}, the reference, and {@code vector}, on the Vector API.
 */
package org.psd4j.internal.kernel;
