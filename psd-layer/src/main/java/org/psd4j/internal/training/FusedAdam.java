package org.psd4j.internal.training;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Variable;

/** DL4J's Adam, with its state beside the weights, so that a step is one pass over them and copies nothing. */
public final class FusedAdam implements Optimizer {
    private final Adam settings;
    private final List<Variable> means = new ArrayList<>();
    private final List<Variable> meanSquares = new ArrayList<>();

    public FusedAdam(Adam settings, Weights shapes) {
        this.settings = settings;
        for (Matrix part : shapes.parts()) {
            part.kernels().memory().run(() -> {
                Matrix zeros = part.scaled(0);
                means.add(zeros.variable());
                meanSquares.add(zeros.variable());
            });
        }
    }

    @Override
    public void step(List<Variable> weights, BatchFit fit, Step step) {
        double rate = settings.getLearningRate(step.number(), step.control().epoch());
        TrainingStep.requireModerate(rate); // Adam moves no weight by much more than its rate
        rate *= step.control().damping()
                * Math.sqrt(1 - StrictMath.pow(settings.getBeta2(), step.number() + 1.0))
                / (1 - StrictMath.pow(settings.getBeta1(), step.number() + 1.0));
        for (int part = 0; part < weights.size(); part++) {
            boolean atoms = part == Weights.ATOMS;
            if (!atoms || step.learnsDictionary()) {
                double unit = step.units()[part];
                weights.get(part)
                        .descend(
                                fit.gradient().get(part),
                                means.get(part),
                                meanSquares.get(part),
                                new Variable.AdamStep(
                                        unit * step.gradientFactor(),
                                        unit * rate,
                                        settings.getBeta1(),
                                        settings.getBeta2(),
                                        settings.getEpsilon(),
                                        atoms));
            }
        }
    }

    @Override
    public INDArray state() {
        Kernels kernels = means.get(0).value().kernels();
        INDArray state = Nd4j.createUninitialized(kernels.dataType(), forEachMoment((moment, start) -> {}));
        forEachMoment((moment, start) -> moment.value().writeTo(state, start));
        return state;
    }

    @Override
    public void restore(INDArray state) {
        forEachMoment((moment, start) -> {
            Matrix old = moment.value();
            moment.set(old.kernels().arrays().read(state, start, old.rows(), old.columns()));
        });
    }

    /** Visits all the means and then all the mean squares, each with its place in the state, and returns its length. */
    private long forEachMoment(ObjLongConsumer<Variable> visitor) {
        long start = 0;
        for (Variable moment :
                Stream.concat(means.stream(), meanSquares.stream()).toList()) {
            visitor.accept(moment, start);
            start += (long) moment.value().rows() * moment.value().columns();
        }
        return start;
    }
}
