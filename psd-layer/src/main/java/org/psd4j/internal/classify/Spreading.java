package org.psd4j.internal.classify;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.spi.Draws;

/**
 * Label spreading (Zhou et al., 2004) over samples that are given by their principal components, and a classifier of
 * those components that learns from its guesses. A label is a class from 0, or negative if it is unknown.
 */
public final class Spreading {
    private static final int GRAPH_COMPONENTS = 128;
    private static final int STEPS = 30;

    /** The share of its neighbours' votes that a sample takes over in each step. */
    private static final double REACH = 0.9;

    /**
     * How strongly a classifier of the labels alone, if it is sure of every sample, discounts the guesses that it
     * doubts.
     */
    private static final int DOUBT_POWER = 20;

    /** The regularisation is this, times the loss's curvature and the features' variance, over the summed weights. */
    private static final double REGULARIZATION = 4;

    /** A fit takes as many guesses as have this many scores, so that many classes do not make it slow. */
    private static final int MOST_SCORES = 1_000_000;

    private static final int SMOOTHING_STEPS = 3;

    private final DesignMatrix design;
    private final Matrix directions;
    private final NeighbourGraph graph;

    /** Each sample's class, and how much it should count in a fit; a true label counts 1. */
    public record Guesses(int[] classes, double[] weights) {}

    /** Takes [samples, components], with the strongest component first and a total variance of about 1. */
    public Spreading(Matrix components) {
        design = new DesignMatrix(components, Preconditioner.of(components), 1);
        // Halfway to whitening, the strongest components no longer decide every distance and the weakest add little.
        Matrix first = components.columnRange(0, Math.min(GRAPH_COMPONENTS, components.columns()));
        double[] squares = first.multiplied(first).columnSums().toDoubles();
        double floor = 1e-6 * squares[0] + Float.MIN_NORMAL;
        directions = first.timesRow(first.kernels()
                        .row(Vectors.map(squares, square -> Math.pow(square + floor, -0.25))))
                .unitRows();
        graph = new NeighbourGraph(directions);
    }

    /**
     * Gives each sample the class with the most votes, weighted by its lead over the second. The graph alone would
     * let a rare class flood its common neighbour, so a guess counts for less where the labels speak against it.
     */
    public Guesses guess(int[] labels, int classes) {
        float[][] votes = votes(labels, classes);
        Guesses known = new Guesses(labels, Vectors.generate(labels.length, row -> labels[row] < 0 ? 0 : 1));
        Iterate doubter = solve(Loss.LOGISTIC, strength(Loss.LOGISTIC, known.weights()), known, classes);
        double[] scores = design.rows()
                .kernels()
                .memory()
                .scoped(() -> design.iterate(doubter.coefficients(), doubter.intercept())
                        .scores());
        double[][] probabilities = new double[labels.length][];
        Arrays.setAll(probabilities, row -> softmax(Arrays.copyOfRange(scores, row * classes, (row + 1) * classes)));
        // From 0, for a classifier that finds all classes equally likely, to 1.
        double sureness = (Arrays.stream(probabilities)
                                        .mapToDouble(NumberUtils::max)
                                        .average()
                                        .orElseThrow()
                                * classes
                        - 1)
                / (classes - 1);
        Guesses guesses = new Guesses(labels.clone(), known.weights());
        for (int row = 0; row < labels.length; row++) {
            float[] own = votes[row];
            int best = 0;
            double second = 0;
            double total = own[0];
            for (int other = 1; other < classes; other++) {
                second = Math.max(second, Math.min(own[other], own[best]));
                best = own[other] > own[best] ? other : best;
                total += own[other];
            }
            if (labels[row] < 0 && total > 0) {
                double doubt = NumberUtils.max(probabilities[row]) - probabilities[row][best];
                guesses.classes()[row] = best;
                guesses.weights()[row] =
                        Math.sqrt((own[best] - second) / total) * Math.pow(1 - doubt, DOUBT_POWER * sureness);
            }
        }
        return guesses;
    }

    /** Every class starts with one vote, which its labelled samples share. */
    private float[][] votes(int[] labels, int classes) {
        int[] sizes = new int[classes];
        Arrays.stream(labels).filter(label -> label >= 0).forEach(label -> sizes[label]++);
        float[][] votes = new float[labels.length][classes];
        float[][] spare = new float[labels.length][classes];
        for (int step = 0; step <= STEPS; step++) {
            float[][] next = spare;
            graph.average(votes, REACH, next);
            for (int row = 0; row < labels.length; row++) {
                if (labels[row] >= 0) {
                    next[row][labels[row]] += 1f / sizes[labels[row]];
                }
            }
            spare = votes;
            votes = next;
        }
        return votes;
    }

    /** Subtracting the top score first keeps the powers from overflowing. */
    private static double[] softmax(double[] scores) {
        double top = NumberUtils.max(scores);
        double[] odds = Vectors.map(scores, score -> Math.exp(score - top));
        double sum = Vectors.sum(odds);
        return Vectors.map(odds, value -> value / sum);
    }

    /** Fits a classifier of the components to the samples that have a weight. */
    public LinearFit fit(Loss loss, @Nullable Double regularization, int[] labels, Guesses guesses, int classes) {
        double[] weights = guesses.weights();
        double kept = (double) MOST_SCORES / classes / weights.length;
        SplittableRandom random = Draws.at(0);
        double[] thinned = Vectors.generate(
                weights.length, row -> random.nextDouble() < kept || labels[row] >= 0 ? weights[row] : 0);
        double strength = regularization != null ? regularization : strength(loss, thinned);
        Iterate solution = solve(loss, strength, new Guesses(guesses.classes(), thinned), classes);
        Kernels kernels = design.rows().kernels();
        return new LinearFit(
                loss,
                strength,
                kernels.arrays().toArray(kernels.matrix(solution.coefficients(), design.columns(), classes)),
                kernels.arrays().toArray(kernels.row(solution.intercept())));
    }

    /** Cross-validation on guesses would only reward copying them, so the regularisation follows a rule. */
    private static double strength(Loss loss, double[] weights) {
        return REGULARIZATION * loss.typicalCurvature() / Vectors.sum(weights);
    }

    private Iterate solve(Loss loss, double strength, Guesses guesses, int classes) {
        double[] weights = guesses.weights();
        double total = Vectors.sum(weights);
        int[] rows = IntStream.range(0, weights.length)
                .filter(row -> weights[row] > 0)
                .toArray();
        ClassLabels labels = new ClassLabels(
                Arrays.stream(rows).map(row -> guesses.classes()[row]).toArray(),
                classes,
                Vectors.generate(rows.length, at -> weights[rows[at]] / total));
        DesignMatrix some = design.select(rows, rows);
        return new ConjugateGradient(some, loss, labels, strength)
                .minimize(Iterate.origin(some, labels), ConjugateGradient.ROUGH);
    }

    /** Chooses unlabelled samples. Averaging over the graph first draws each cluster's samples together. */
    public int[] suggest(int[] labels, int count, SplittableRandom random) {
        Kernels kernels = directions.kernels();
        float[][] points = kernels.arrays().toArray(directions).toFloatMatrix();
        for (int step = 0; step < SMOOTHING_STEPS; step++) {
            float[][] next = new float[points.length][directions.columns()];
            graph.average(points, 1, next);
            points = next;
        }
        int[] labelled = IntStream.range(0, labels.length)
                .filter(row -> labels[row] >= 0)
                .toArray();
        return new Representatives(
                        kernels.arrays().samples(Nd4j.createFromArray(points)).unitRows(), labelled)
                .choose(count, random);
    }
}
