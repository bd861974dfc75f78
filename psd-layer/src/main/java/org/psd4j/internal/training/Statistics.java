package org.psd4j.internal.training;

import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.nd4j.shade.jackson.annotation.JsonProperty;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Elementwise;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Penalty;
import org.psd4j.internal.kernel.Vectors;

/** Sums over one or more batches, from which every reported figure follows. Means are per code vector. */
public final class Statistics implements Serializable {
    private static final long serialVersionUID = 1;

    private double[] inputSums;
    private double[] activeCounts;
    private long samples;
    private long codeRows;
    private long informativeRows;
    private double inputSquares;
    private double residualSquares;
    private double codeMagnitudes;
    private double sparsityLoss;
    private double predictionLoss;
    private double codeSum;
    private double codeSquares;

    @JsonProperty("missSum")
    private double predictionErrorSum;

    @JsonProperty("missSquares")
    private double predictionErrorSquares;

    private double saturation;
    private int restarts;

    /** For checkpoints, whose keys are the names of the fields unless an annotation says otherwise. */
    Statistics() {
        this(0, 0);
    }

    /** Starts with no batches. */
    public Statistics(int inputs, int units) {
        inputSums = new double[inputs];
        activeCounts = new double[units];
    }

    Statistics(
            Matrix targets,
            Matrix residual,
            Codes optimal,
            Matrix predictionError,
            Penalty penalty,
            double weight,
            double saturation) {
        double[] lengths = targets.rowDots(targets);
        Matrix codes = optimal.values();

        inputSums = targets.columnSums().toDoubles();
        activeCounts = optimal.with(codes.map(Elementwise.ABS).map(Elementwise.SIGN))
                .columnSums()
                .toDoubles();
        samples = targets.rows();
        codeRows = codes.rows();
        informativeRows = Arrays.stream(lengths).filter(length -> length > 0).count() * (codeRows / samples);
        inputSquares = Vectors.sum(lengths);
        residualSquares = residual.squaredNorm();
        codeMagnitudes = penalty.norm().sum(codes);
        codeSum = codes.sum();
        codeSquares = codes.squaredNorm();
        predictionErrorSum = predictionError.sum();
        predictionErrorSquares = predictionError.squaredNorm();
        sparsityLoss = penalty.lambda() * codeMagnitudes + penalty.ridge() * codeSquares;
        predictionLoss = weight * predictionErrorSquares;
        this.saturation = saturation;
    }

    /** Returns these sums as they would be for inputs {@code scale} times as large. */
    Statistics rescaled(double scale) {
        Statistics result = empty();
        result.add(this, scale);
        return result;
    }

    /** Returns sums of the same shape, with no batches. */
    public Statistics empty() {
        return new Statistics(inputSums.length, units());
    }

    public void add(Statistics other) {
        add(other, 1);
    }

    private void add(Statistics other, double scale) {
        double square = scale * scale;
        Vectors.addScaled(inputSums, scale, other.inputSums);
        Vectors.addScaled(activeCounts, 1, other.activeCounts);
        samples += other.samples;
        codeRows += other.codeRows;
        informativeRows += other.informativeRows;
        inputSquares += square * other.inputSquares;
        residualSquares += square * other.residualSquares;
        codeMagnitudes += scale * other.codeMagnitudes;
        sparsityLoss += square * other.sparsityLoss;
        predictionLoss += square * other.predictionLoss;
        codeSum += scale * other.codeSum;
        codeSquares += square * other.codeSquares;
        predictionErrorSum += scale * other.predictionErrorSum;
        predictionErrorSquares += square * other.predictionErrorSquares;
        saturation += other.saturation;
        restarts += other.restarts;
    }

    void countRestarts(int units) {
        restarts += units;
    }

    public long samples() {
        return samples;
    }

    public long codeRows() {
        return codeRows;
    }

    /** Code vectors whose sample was not all zero. */
    public long informativeRows() {
        return informativeRows;
    }

    public int units() {
        return activeCounts.length;
    }

    public double loss() {
        return reconstructionLoss() + sparsityLoss() + predictionLoss();
    }

    public double reconstructionLoss() {
        return residualSquares / codeRows;
    }

    public double sparsityLoss() {
        return sparsityLoss / codeRows;
    }

    public double predictionLoss() {
        return predictionLoss / codeRows;
    }

    /** The mean of the norm that λ multiplies. */
    public double codeNorm() {
        return codeMagnitudes / codeRows;
    }

    /** The share of codes that are not zero. Blank samples do not count, since no λ could make theirs non-zero. */
    public double density() {
        return informativeRows == 0 ? 0 : Math.min(1, Vectors.sum(activeCounts) / ((double) informativeRows * units()));
    }

    /** The variance of the optimal codes over that of the predictor's error, in dB. */
    public double predictorSnr() {
        double values = (double) codeRows * units();
        return 10
                * Math.log10((codeSquares - codeSum * codeSum / values)
                        / (predictionErrorSquares - predictionErrorSum * predictionErrorSum / values));
    }

    public double explainedVariance() {
        return 1 - residualSquares / (inputSquares * relativeVariance());
    }

    /** The share of the samples' squared length, their mean included, that the codes reconstruct. */
    double explainedEnergy() {
        return 1 - residualSquares / inputSquares;
    }

    /** The share of the samples' squared length that is not in their mean. */
    double relativeVariance() {
        return 1 - Vectors.dot(inputSums, inputSums) / samples / inputSquares;
    }

    /** The mean of tanh². */
    public double saturation() {
        return saturation / ((double) codeRows * units());
    }

    public boolean wasActive(int unit) {
        return activeCounts[unit] > 0;
    }

    public int deadUnits() {
        return (int)
                IntStream.range(0, units()).filter(unit -> !wasActive(unit)).count();
    }

    public int restarts() {
        return restarts;
    }
}
