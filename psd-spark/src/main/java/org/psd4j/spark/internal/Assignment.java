package org.psd4j.spark.internal;

import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.learning.config.IUpdater;
import org.nd4j.shade.guava.primitives.Floats;
import org.psd4j.internal.coding.Pace;
import org.psd4j.internal.coding.Statistics;
import org.psd4j.internal.coding.TrainingState;
import org.psd4j.internal.layer.LayerTrainer;
import org.psd4j.internal.layer.PsdRuntime;

/** All that a worker needs to take one round's steps on its own copy of a layer. */
record Assignment(
        NeuralNetConfiguration conf,
        DataType type,
        @Nullable IUpdater updater,
        boolean predictorOnly,
        float[] parameters,
        float[] updaterState,
        int steps,
        int epoch,
        double damping,
        String name)
        implements Serializable {

    static Assignment of(PsdRuntime layer, LayerTrainer trainer, Pace pace, String name) {
        return new Assignment(
                layer.conf(),
                layer.params().dataType(),
                trainer.updater(),
                trainer.predictorOnly(),
                Wire.floats(layer.params()),
                Wire.floats(trainer.state().updaterState()),
                trainer.state().steps(),
                pace.epoch(),
                pace.damping(),
                name);
    }

    /** Takes a step on each batch, of which there is at least one. Units are restarted by the driver alone. */
    Replica carryOut(Iterator<float[]> batches) {
        PsdRuntime layer =
                (PsdRuntime) conf.getLayer().instantiate(conf, List.of(), 0, Wire.array(parameters, type), false, type);
        TrainingState state = new TrainingState(steps, new long[layer.spec().units()], Wire.array(updaterState, type));
        LayerTrainer trainer = new LayerTrainer(layer, updater, predictorOnly, state);
        Pace pace = new Pace(epoch, damping, false);
        Statistics total = layer.spec().noStatistics();
        float[] examples = {};
        while (batches.hasNext()) {
            float[] batch = batches.next();
            total.add(trainer.step(() -> Wire.samples(batch, layer), pace, () -> name));
            if (examples.length < layer.spec().samplesPerStep() * layer.spec().sampleSize()) {
                examples = Floats.concat(examples, batch);
            }
        }
        return new Replica(
                Wire.floats(layer.params()), Wire.floats(state.updaterState()), state.steps() - steps, total, examples);
    }
}
