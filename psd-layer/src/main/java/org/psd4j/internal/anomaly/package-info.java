/** The mathematics of anomaly scores and of their blame. */
package org.psd4j.internal.anomaly;
