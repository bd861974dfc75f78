/**
 * Sparse solvers, usable alone on any dictionary B. The ℓ₁ solvers minimise ‖y − Bz‖² + λ‖z‖₁, with no factor of ½, so
 * λ here is twice scikit-learn's {@code alpha}.
 */
package org.psd4j.solver;
