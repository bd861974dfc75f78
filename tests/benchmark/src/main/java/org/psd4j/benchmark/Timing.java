package org.psd4j.benchmark;

import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Times one of the {@link Jobs}. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
public class Timing {
    @Param("stage:32")
    public String job;

    private Supplier<INDArray> work;

    @Setup
    public void prepare() {
        work = Jobs.named(job).work();
    }

    /** Frees each result, as the peers' reference counts do. Left to the collector, all would be fresh pages. */
    @Benchmark
    public void run() {
        INDArray result = work.get();
        if (!job.contains("pretrain") && !job.contains("fine-tune")) {
            result.close();
        }
    }
}
