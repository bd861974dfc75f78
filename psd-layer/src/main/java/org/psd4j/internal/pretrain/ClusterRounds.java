package org.psd4j.internal.pretrain;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.psd4j.internal.kernel.RowBytes;
import org.psd4j.internal.layer.LayerTrainer;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.internal.training.Statistics;
import org.psd4j.internal.training.StepControl;
import org.psd4j.spi.Cluster;

/** One layer's training as rounds: send the layer out, let each worker train a copy on one block, take the mean. */
record ClusterRounds(PsdRuntime layer, Settings settings, Cluster.Blocks blocks, int workers, int batchSize)
        implements StepSequence {
    @Override
    public OptionalLong stepsPerEpoch() {
        return OptionalLong.of((blocks.filled().size() - 1) / workers + 1);
    }

    @Override
    public Iterator<Step> epoch(int epoch) {
        return SampledSteps.shuffled(blocks.filled(), workers, layer, epoch)
                .<Step>map(round -> (trainer, control, name) -> round(round, trainer, control, name.get()))
                .iterator();
    }

    /** The samples were dealt under random keys, so the first few of each block are an even draw. */
    @Override
    public List<byte[]> sample(int most) {
        List<Integer> some = blocks.filled().stream().limit(most).toList();
        return blocks.run(some, new FirstSamples(most / some.size()));
    }

    @SuppressWarnings("NonApiType") // a task's result must be serialisable
    private record FirstSamples(int count) implements Cluster.Task<ArrayList<byte[]>> {
        @Override
        public ArrayList<byte[]> run(Iterator<byte[]> samples) {
            ArrayList<byte[]> first = new ArrayList<>();
            while (first.size() < count && samples.hasNext()) {
                first.add(samples.next());
            }
            return first;
        }

        @Override
        public ArrayList<byte[]> merge(List<ArrayList<byte[]>> results) {
            return results.stream().flatMap(List::stream).collect(Collectors.toCollection(ArrayList::new));
        }
    }

    @Override
    public void close() {
        blocks.close();
    }

    /**
     * One worker goes first. From a random start, copies would settle on different atoms, whose mean is no atom, and
     * would each measure their own input scale.
     */
    private Statistics round(List<Integer> round, LayerTrainer trainer, StepControl control, String name) {
        Statistics total = layer.spec().noStatistics();
        for (int from = 0, to; from < round.size(); from = to) {
            int steps = trainer.state().counts().steps();
            to = steps > 0 && trainer.state().parameters().calibrated() ? round.size() : from + 1;
            Replica mean = blocks.run(
                    round.subList(from, to),
                    new WorkerTask(
                            layer.conf(),
                            LearningRateSchedule.of(layer, settings.updater()).updater(),
                            settings.dictionaryUpdate(),
                            Replica.of(layer, trainer, steps, total, List.of()),
                            new StepControl(
                                    control.epoch(), control.damping(), false), // only the driver restarts units
                            batchSize,
                            name));
            layer.setParams(mean.parameters().toArray());
            trainer.optimizer().restore(mean.optimizerState().toArray());
            trainer.state().countSteps(mean.steps() - steps, batchSize);
            trainer.reconcile(mean.statistics(), () -> RowBytes.unpack(layer.kernels(), mean.examples()), control);
            total.add(mean.statistics());
        }
        return total;
    }
}
