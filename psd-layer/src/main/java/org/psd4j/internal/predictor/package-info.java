/** The predictor F of equation 3, in each of its forms, with its derivative. */
package org.psd4j.internal.predictor;
