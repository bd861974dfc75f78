package org.psd4j.internal.training;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Derivative;
import org.psd4j.internal.kernel.Matrix;

/**
 * Equation 4 at its minimum over one batch's codes.
 *
 * @param gradient for each of the {@link Weights#parts}, summed over the batch
 * @param codedRows how many code vectors are not all zero
 * @param codes those of each part of the batch, in order
 * @param residual what the dictionary left unexplained of each sample
 */
public record BatchFit(
        List<Derivative> gradient, Statistics statistics, long codedRows, List<Codes> codes, Matrix residual) {
    /** Returns the same values, to outlive the scope that made them. */
    BatchFit detached() {
        return new BatchFit(
                gradient.stream().map(Derivative::detached).toList(),
                statistics,
                codedRows,
                codes.stream().map(part -> part.with(part.values().detached())).toList(),
                residual.detached());
    }

    /** Returns the fit of this batch and then another, as one. */
    BatchFit and(BatchFit other) {
        Statistics total = statistics.empty();
        total.add(statistics);
        total.add(other.statistics);
        return new BatchFit(
                IntStream.range(0, gradient.size())
                        .mapToObj(part -> gradient.get(part).and(other.gradient.get(part)))
                        .toList(),
                total,
                codedRows + other.codedRows,
                Stream.concat(codes.stream(), other.codes.stream()).toList(),
                residual.kernels().stack(List.of(residual, other.residual)));
    }
}
