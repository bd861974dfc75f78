/** oneDNN as psd-layer's {@link org.psd4j.spi.NativeProducts}. */
package org.psd4j.onednn.internal;
