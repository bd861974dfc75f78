package org.psd4j.internal.kernel;

import java.util.List;
import java.util.stream.Stream;

/** A sum of products weightsᵀ · inputs with sparse weights, left as its terms so that an update can work row by row. */
public record SparseProduct(List<Term> terms) implements Derivative {
    public record Term(SparseMatrix weights, Matrix inputs) {}

    @Override
    public Matrix dense() {
        return terms.stream()
                .map(term -> term.inputs().weightedSums(term.weights().dense()))
                .reduce(Matrix::plus)
                .orElseThrow();
    }

    @Override
    public Derivative and(Derivative other) {
        return other instanceof SparseProduct sparse
                ? new SparseProduct(
                        Stream.concat(terms.stream(), sparse.terms.stream()).toList())
                : Derivative.super.and(other);
    }
}
