/** Pretraining and encoding on Apache Spark. */
package org.psd4j.spark;
