package org.psd4j.spark.internal;

import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaRDD;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.shade.guava.base.Suppliers;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.internal.pretrain.Feed;
import org.psd4j.internal.pretrain.Settings;
import org.psd4j.internal.pretrain.Source;

/** A run's data on a cluster. Reading it changes nothing, so there are no passes to repeat on resuming. */
public final class ClusterSource implements Source {
    private final JavaRDD<INDArray[]> features;
    private final int workers;
    private final Supplier<Census> census;

    public ClusterSource(JavaRDD<INDArray[]> features, int workers) {
        this.features = features;
        this.workers = workers;
        this.census = Suppliers.memoize(() -> Census.of(features));
    }

    @Override
    public void requireEnoughFor(Network network, List<PsdRuntime> plan, Settings settings) {
        checksum(); // counting refuses an empty RDD
    }

    @Override
    public Feed open(Network network, PsdRuntime layer, Settings settings) {
        Shares shares = Shares.of(layer.spec(), settings, census.get().inputs(), workers);
        return new Rounds(layer, Blocks.stage(features, network, layer, shares), shares.workers());
    }

    @Override
    public String fingerprint() {
        return " on " + workers + " workers";
    }

    @Override
    public boolean hasLongSteps() {
        return true;
    }

    @Override
    public void track() {}

    @Override
    public long checksum() {
        return census.get().checksum();
    }

    @Override
    public int passes() {
        return 0;
    }

    @Override
    public void skipPasses(int count) {}
}
