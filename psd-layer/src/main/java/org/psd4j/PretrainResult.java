package org.psd4j;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.psd4j.internal.pretrain.Run;

/** What a pretraining run came to. */
public final class PretrainResult {
    private final Run run;

    PretrainResult(Run run) {
        this.run = run;
    }

    /** Returns, for each layer in the order of training, the epoch whose parameters it kept. */
    public List<PretrainReport> layers() {
        return run.layers().stream().map(PretrainReport::new).toList();
    }

    /** {@return what went wrong while the loss stayed finite, each with its likely cause} */
    public List<String> warnings() {
        return run.warnings();
    }

    @Override
    public String toString() {
        return Stream.concat(layers().stream().map(PretrainReport::toString), warnings().stream())
                .collect(Collectors.joining("\n"));
    }
}
