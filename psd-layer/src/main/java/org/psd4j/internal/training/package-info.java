/**
 * The training step of Kavukcuoglu, Ranzato and LeCun, "Fast Inference in Sparse Coding Algorithms with Applications to
 * Object Recognition" (2008), free of DL4J. For a sample y, code z, dictionary B and predictor F, its equation 4 is
 *
 * <pre>L = ‖y − Bz‖² + λ‖z‖₁ + α‖z − F(y)‖²</pre>
 */
package org.psd4j.internal.training;
