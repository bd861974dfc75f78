package org.psd4j.spark.internal;

import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.coding.Pace;
import org.psd4j.internal.coding.Statistics;
import org.psd4j.internal.layer.LayerTrainer;
import org.psd4j.internal.layer.PsdRuntime;

/**
 * A worker's copy of a layer at the end of a round, or the mean of several.
 *
 * @param steps how many it took in the round
 * @param examples a few of its samples, for restarting units
 */
record Replica(float[] parameters, float[] updaterState, int steps, Statistics statistics, float[] examples)
        implements Serializable {

    /** Weighs each by its samples. An adapted λ is a parameter, so all workers start the next round with the same. */
    static Replica mean(List<Replica> replicas) {
        Replica first = replicas.get(0);
        Statistics total = first.statistics.empty();
        replicas.forEach(replica -> total.add(replica.statistics));
        return new Replica(
                mean(replicas, Replica::parameters, total),
                mean(replicas, Replica::updaterState, total),
                replicas.stream().mapToInt(Replica::steps).max().orElseThrow(),
                total,
                first.examples);
    }

    private static float[] mean(List<Replica> replicas, Function<Replica, float[]> part, Statistics total) {
        double[] weights = replicas.stream()
                .mapToDouble(replica -> (double) replica.statistics.samples() / total.samples())
                .toArray();
        float[][] parts = replicas.stream().map(part).toArray(float[][]::new);
        float[] mean = new float[parts[0].length];
        for (int i = 0; i < mean.length; i++) {
            double sum = 0;
            for (int replica = 0; replica < parts.length; replica++) {
                sum += weights[replica] * parts[replica][i];
            }
            mean[i] = (float) sum;
        }
        return mean;
    }

    /** Makes this the driver's layer. */
    void replace(PsdRuntime layer, LayerTrainer trainer, Pace pace) {
        INDArray state = trainer.state().updaterState();
        layer.setParams(Wire.array(parameters, layer.params().dataType()));
        state.assign(Wire.array(updaterState, state.dataType()));
        trainer.state().countSteps(steps);
        trainer.reconcile(statistics, () -> Wire.samples(examples, layer), pace);
    }
}
