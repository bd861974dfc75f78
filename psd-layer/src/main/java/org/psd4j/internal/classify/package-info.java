/** The mathematics of the linear classifiers: their losses, their solver and the choice of regularisation. */
package org.psd4j.internal.classify;
