/**
 * Predictive Sparse Decomposition as DL4J layers. Put a {@link org.psd4j.PsdLayer} or {@link org.psd4j.ConvPsdLayer} in
 * a network, train it without labels with {@link org.psd4j.PsdPretrainer}, and look inside with {@link
 * org.psd4j.PsdCoder}. Saved models name the configuration classes here, so they never move.
 */
package org.psd4j;
