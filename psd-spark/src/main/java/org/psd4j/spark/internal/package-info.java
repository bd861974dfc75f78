/** What carries the pretrainer's tasks, and models, to Spark's executors. */
package org.psd4j.spark.internal;
