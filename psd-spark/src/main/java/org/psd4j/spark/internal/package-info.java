/** The rounds of distributed pretraining, and what travels in them. */
package org.psd4j.spark.internal;
