package org.psd4j.internal.layer;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.predictor.FilterBank;

/**
 * A layer's predictor, kept in the kernels' packed form from one forward pass to the next. DL4J lets anyone write to
 * the parameters, so each pass first compares them with the copies, which costs far less than packing them again.
 */
record ResidentBank(Map<String, Matrix> copies, FilterBank bank) {
    static ResidentBank of(PsdRuntime layer) {
        return layer.kernels().memory().unscoped(() -> {
            FlatParameters stored = layer.parameters();
            Map<String, Matrix> copies = new HashMap<>();
            Function<String, Matrix> copy = key -> copies.computeIfAbsent(key, stored::read);
            List<Matrix> parts = Param.of(layer.spec()).keySet().stream()
                    .filter(Param::isPredictor)
                    .map(copy)
                    .toList();
            return new ResidentBank(copies, layer.spec().bank(parts, () -> copy.apply(Param.DICTIONARY)));
        });
    }

    boolean isCurrent(PsdRuntime layer) {
        FlatParameters stored = layer.parameters();
        return bank.kernels().equals(layer.kernels())
                && copies.entrySet().stream().allMatch(copy -> stored.holds(copy.getKey(), copy.getValue()));
    }
}
