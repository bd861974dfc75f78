package org.psd4j.internal.pretrain;

import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.concurrency.AffinityManager;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.layer.LayerTrainer;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.internal.training.Statistics;
import org.psd4j.spi.Features;

/**
 * A copy of a layer as it travels between the driver and a worker, or the mean of several.
 *
 * @param steps how many the layer has taken in all
 * @param statistics those of the round
 * @param examples a few of the round's samples, for restarting units
 */
record Replica(Values parameters, Values optimizerState, int steps, Statistics statistics, List<byte[]> examples)
        implements Serializable {

    /** A vector in its own type. ND4J's own serialisation takes a call for each value. */
    record Values(DataType type, byte[] bytes) implements Serializable {
        static Values of(INDArray array) {
            return new Values(array.dataType(), Features.bytes(array));
        }

        INDArray toArray() {
            INDArray array = Nd4j.createUninitialized(type, bytes.length / type.width());
            array.data().asNio().put(0, bytes);
            Nd4j.getAffinityManager().tagLocation(array, AffinityManager.Location.HOST);
            return array;
        }
    }

    static Replica of(PsdRuntime layer, LayerTrainer trainer, int steps, Statistics statistics, List<byte[]> examples) {
        trainer.publish();
        return new Replica(
                Values.of(layer.params()), Values.of(trainer.optimizer().state()), steps, statistics, examples);
    }

    /** Weighs each by its samples. An adapted λ is a parameter, so all workers start the next round with the same. */
    static Replica mean(List<Replica> replicas) {
        Replica first = replicas.get(0);
        Statistics total = first.statistics.empty();
        replicas.forEach(replica -> total.add(replica.statistics));
        return new Replica(
                mean(replicas, Replica::parameters, total),
                mean(replicas, Replica::optimizerState, total),
                replicas.stream().mapToInt(Replica::steps).max().orElseThrow(),
                total,
                first.examples);
    }

    private static Values mean(List<Replica> replicas, Function<Replica, Values> part, Statistics total) {
        INDArray sum = replicas.stream()
                .map(replica -> part.apply(replica)
                        .toArray()
                        .castTo(DataType.DOUBLE)
                        .muli((double) replica.statistics.samples() / total.samples()))
                .reduce(INDArray::addi)
                .orElseThrow();
        return Values.of(sum.castTo(part.apply(replicas.get(0)).type()));
    }
}
