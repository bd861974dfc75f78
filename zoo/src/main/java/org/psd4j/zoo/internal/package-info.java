/** The zoo's parts that the experiments vary. */
package org.psd4j.zoo.internal;
