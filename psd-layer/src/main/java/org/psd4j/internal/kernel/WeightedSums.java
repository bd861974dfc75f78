package org.psd4j.internal.kernel;

import java.util.List;
import java.util.stream.Stream;

/**
 * A sum of products weightsᵀ · inputs, left as its terms so that an update can work through it a few rows at a time.
 * The weights are all dense, or all sparse.
 */
public record WeightedSums(List<Term> terms) implements Derivative {
    public record Term(Codes weights, Matrix inputs) {}

    WeightedSums(Codes weights, Matrix inputs) {
        this(List.of(new Term(weights, inputs)));
    }

    @Override
    public Matrix dense() {
        return terms.stream()
                .map(term -> term.inputs().weightedSums(term.weights().dense()))
                .reduce(Matrix::plus)
                .orElseThrow();
    }

    @Override
    public Derivative and(Derivative other) {
        return other instanceof WeightedSums sums
                ? new WeightedSums(
                        Stream.concat(terms.stream(), sums.terms.stream()).toList())
                : Derivative.super.and(other);
    }

    /** Keeps the terms or their sum, whichever is smaller. */
    @Override
    public Derivative detached() {
        int units = terms.get(0).weights().units();
        int inputs = terms.get(0).inputs().columns();
        long held = terms.stream()
                .map(term -> term.weights().values())
                .mapToLong(values -> (long) values.rows() * (values.columns() + inputs))
                .sum();
        if (held > (long) units * inputs) {
            return dense().detached();
        }
        return new WeightedSums(terms.stream()
                .map(term -> new Term(
                        term.weights().with(term.weights().values().detached()),
                        term.inputs().detached()))
                .toList());
    }
}
