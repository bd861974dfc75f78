package org.psd4j.internal.pretrain;

import java.util.List;
import java.util.Map;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;

/**
 * Greedy pretraining of a network, from the lowest layer up.
 *
 * @param layers the epoch that each layer ended with
 */
public record Run(List<Summary> layers, List<String> warnings) {

    public static Run perform(Network network, TrainingData data, Settings settings, RunObserver observer) {
        List<PsdRuntime> plan = settings.plan(network);
        data.requireEnoughFor(network, plan, settings);
        if (settings.validation() != null) {
            settings.validation().data().get().requirePasses(plan.size(), "validation data");
        }
        try (MemoryWorkspace ignored = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
            Checkpointer checkpointer = new Checkpointer(settings, network, plan, data);
            Progress progress = checkpointer.start();
            RunReporter reporter = new RunReporter(network, progress, observer);
            for (PsdRuntime layer : plan.subList(progress.finished.size(), plan.size())) {
                try (StepSequence sequence = data.open(network, layer, settings)) {
                    progress.finished.add(new LayerRun(layer, sequence, settings, reporter, checkpointer).train());
                }
                progress.layer = null;
                checkpointer.save(progress, Map.of());
            }
            return new Run(List.copyOf(progress.finished), List.copyOf(progress.warnings));
        } finally {
            network.model().clear();
        }
    }
}
