package org.psd4j.internal.kernel.nd4j;

import java.util.List;
import java.util.function.Supplier;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.LearningPolicy;
import org.nd4j.linalg.api.memory.enums.SpillPolicy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.internal.kernel.ArrayBridge;
import org.psd4j.internal.kernel.Chunks;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Memory;
import org.psd4j.internal.kernel.SparseKernels;
import org.psd4j.spi.Workers;

/** The ND4J path. Chunks are large and run in turn, since ND4J's operations are dear to call and thread themselves. */
public record Nd4jKernels(DataType dataType) implements Kernels, Chunks, Memory, ArrayBridge, SparseKernels {
    private static final int CHUNK_VALUES = 1 << 20;
    private static final WorkspaceConfiguration SCRATCH = WorkspaceConfiguration.builder()
            .policyLearning(LearningPolicy.FIRST_LOOP)
            .policySpill(SpillPolicy.REALLOCATE)
            .overallocationLimit(0.1)
            .build();
    private static final ThreadLocal<Integer> DEPTH = ThreadLocal.withInitial(() -> 0);

    @Override
    public String name() {
        return "nd4j";
    }

    @Override
    public Chunks chunks() {
        return this;
    }

    @Override
    public Memory memory() {
        return this;
    }

    @Override
    public ArrayBridge arrays() {
        return this;
    }

    @Override
    public SparseKernels sparse() {
        return this;
    }

    @Override
    public Matrix read(INDArray array, long offset, int rows, int columns) {
        return wrap(range(array, offset, (long) rows * columns)
                .castTo(dataType)
                .dup()
                .reshape(rows, columns));
    }

    @Override
    public Matrix matrix(double[] values, int rows, int columns) {
        return wrap(Nd4j.createFromArray(values).castTo(dataType).reshape(rows, columns));
    }

    @Override
    public Matrix stack(List<Matrix> parts) {
        return parts.size() == 1
                ? parts.get(0)
                : wrap(Nd4j.concat(0, parts.stream().map(Nd4jMatrix::arrayOf).toArray(INDArray[]::new)));
    }

    @Override
    public boolean runInParallel() {
        return false;
    }

    @Override
    public int size(long valuesPerItem) {
        return (int) Math.max(1, CHUNK_VALUES / valuesPerItem);
    }

    @Override
    public void forEach(int items, int chunkSize, Workers.Chunk work) {
        for (long from = 0; from < items; from += chunkSize) {
            int start = (int) from;
            int end = (int) Math.min(items, from + chunkSize);
            run(() -> work.run(start, end));
        }
    }

    /** Uses a workspace: left to the garbage collector, off-heap temporaries pile up by the gigabyte. */
    @Override
    public <T> T scoped(Supplier<T> work) {
        int depth = DEPTH.get();
        DEPTH.set(depth + 1);
        try (MemoryWorkspace ignored = Nd4j.getWorkspaceManager().getAndActivateWorkspace(SCRATCH, "psd4j-" + depth)) {
            return work.get();
        } finally {
            DEPTH.set(depth);
        }
    }

    /** Every matrix is contiguous and in row order, so that reshaping it is free. */
    Nd4jMatrix wrap(INDArray array) {
        return new Nd4jMatrix(this, contiguous(array));
    }

    static INDArray range(INDArray contiguous, long offset, long length) {
        return contiguous.reshape(contiguous.length()).get(NDArrayIndex.interval(offset, offset + length));
    }
}
