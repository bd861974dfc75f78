package org.psd4j.internal.classify;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.psd4j.spi.Folds;

/**
 * Chooses a regularisation on the training samples. Candidates are tried from strong to weak, and each fit starts from
 * the previous one. An instance is one fold.
 */
final class CrossValidation {
    private static final int FOLDS = 5;
    /** This many held-out samples tell regularisations apart, so further folds are skipped. */
    private static final int ENOUGH_HELD_OUT = 1200;

    /** With more classes than this a fit is slow, and one fold already holds out over a hundred samples. */
    private static final int MANY_CLASSES = 128;

    /** With many classes, weaker regularisations than this, relative to the data, converge slowly and gain nothing. */
    private static final double WEAKEST_FOR_MANY = 0.2;

    private static final int CANDIDATES = 12;
    private static final double RATIO = 4;
    /** The search ends after this many candidates in a row improve neither accuracy nor loss. */
    private static final int PATIENCE = 2;

    private final DesignMatrix training;
    private final ClassLabels trainingLabels;
    private final DesignMatrix heldOut;
    private final ClassLabels heldOutLabels;
    private Iterate fit;

    private CrossValidation(DesignMatrix design, ClassLabels labels, IntPredicate isHeldOut) {
        int[] in =
                IntStream.range(0, labels.samples()).filter(isHeldOut.negate()).toArray();
        int[] out = IntStream.range(0, labels.samples()).filter(isHeldOut).toArray();
        training = design.select(in, in);
        trainingLabels = labels.select(in);
        heldOut = design.select(out, in);
        heldOutLabels = labels.select(out);
        fit = Iterate.origin(training, trainingLabels);
    }

    /** Returns the regularisation with the best held-out accuracy and, among equals, the lowest held-out loss. */
    static double choose(DesignMatrix design, Loss loss, ClassLabels labels, long[] groups) {
        double strongest = 16
                * loss.typicalCurvature()
                * (design.variance() > 0 ? design.variance() : 1)
                / Math.min(labels.samples(), design.columns());
        List<CrossValidation> folds = folds(design, labels, groups);
        double chosen = strongest / 16;
        Score best = new Score(-1, 0);
        double lowestLoss = Double.POSITIVE_INFINITY;
        for (int candidate = 0, setbacks = 0;
                candidate < CANDIDATES && setbacks < PATIENCE && !folds.isEmpty();
                candidate++) {
            double strength = strongest / Math.pow(RATIO, candidate);
            if (labels.classes() > MANY_CLASSES
                    && strength < WEAKEST_FOR_MANY * loss.typicalCurvature() * design.variance() / labels.samples()) {
                break;
            }
            Score score = folds.stream()
                    .map(fold -> fold.score(loss, strength))
                    .reduce(Score::plus)
                    .orElseThrow();
            boolean better = score.correct() > best.correct()
                    || (score.correct() == best.correct() && score.loss() < best.loss());
            if (better) {
                best = score;
                chosen = strength;
            }
            setbacks = better || score.loss() < 0.99 * lowestLoss ? 0 : setbacks + 1;
            lowestLoss = Math.min(lowestLoss, score.loss());
        }
        return chosen;
    }

    /** Deals each class's groups out in turn. The only group that has some class is never held out. */
    private static List<CrossValidation> folds(DesignMatrix design, ClassLabels labels, long[] groups) {
        int[] foldOf = Folds.assign(groups, labels.indices(), FOLDS);
        Map<Integer, Set<Long>> groupsOfClass = new HashMap<>();
        for (int sample = 0; sample < groups.length; sample++) {
            groupsOfClass
                    .computeIfAbsent(labels.indices()[sample], label -> new HashSet<>())
                    .add(groups[sample]);
        }
        Set<Long> neverHeldOut = new HashSet<>();
        groupsOfClass.values().stream().filter(own -> own.size() == 1).forEach(neverHeldOut::addAll);
        // If most classes have one group, the held-out samples all come from the few larger classes, and would favour
        // a regularisation so strong that it predicts only those.
        if (2 * groupsOfClass.values().stream().filter(own -> own.size() > 1).count() < groupsOfClass.size()) {
            return List.of();
        }
        List<CrossValidation> folds = new ArrayList<>();
        long heldOut = 0;
        for (int fold = 0;
                fold < FOLDS && heldOut < (labels.classes() > MANY_CLASSES ? MANY_CLASSES : ENOUGH_HELD_OUT);
                fold++) {
            int index = fold;
            IntPredicate isHeldOut = sample -> foldOf[sample] == index && !neverHeldOut.contains(groups[sample]);
            long size = IntStream.range(0, groups.length).filter(isHeldOut).count();
            if (size > 0 && size < groups.length) {
                folds.add(new CrossValidation(design, labels, isHeldOut));
                heldOut += size;
            }
        }
        return folds;
    }

    private Score score(Loss loss, double strength) {
        fit = new ConjugateGradient(training, loss, trainingLabels, strength).minimize(fit, ConjugateGradient.ROUGH);
        double[] scores = heldOut.iterate(fit.coefficients(), fit.intercept()).scores();
        return new Score(
                heldOutLabels.correct(scores), loss.evaluate(scores, heldOutLabels, new double[scores.length]));
    }

    private record Score(int correct, double loss) {
        Score plus(Score other) {
            return new Score(correct + other.correct, loss + other.loss);
        }
    }
}
