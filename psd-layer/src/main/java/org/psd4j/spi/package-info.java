/**
 * The little that psd4j's other modules, such as the zoo and Spark, need beyond the public API. Applications have no
 * use for it.
 */
package org.psd4j.spi;
