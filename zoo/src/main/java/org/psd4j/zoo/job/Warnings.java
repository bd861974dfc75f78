package org.psd4j.zoo.job;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.psd4j.PretrainListener;

/** Collects one run's warnings, and passes each on the first time that it arises. */
final class Warnings implements PretrainListener {
    private final Set<String> seen = new LinkedHashSet<>();
    private final Consumer<String> listener;

    Warnings(Consumer<String> listener) {
        this.listener = listener;
    }

    @Override
    public boolean watchesNetwork() {
        return false;
    }

    @Override
    public void onWarning(String message) {
        if (seen.add(message)) {
            listener.accept(message);
        }
    }

    List<String> all() {
        return List.copyOf(seen);
    }
}
