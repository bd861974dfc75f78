/** What surrounds a predictor in a forward pass: rectifying, normalising and pooling, each with its derivative. */
package org.psd4j.internal.stage;
