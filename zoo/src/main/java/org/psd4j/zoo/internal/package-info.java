/** The parts that the zoo's architectures are built from. */
package org.psd4j.zoo.internal;
