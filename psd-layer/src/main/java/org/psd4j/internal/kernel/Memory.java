package org.psd4j.internal.kernel;

import java.util.function.Supplier;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.factory.Nd4j;

/** Opens scopes within which a kernel path may reuse the memory of its matrices. */
public interface Memory {
    /** Runs work whose matrices may be freed when it ends, apart from {@link Matrix#detached detached} ones. */
    <T> T scoped(Supplier<T> work);

    /** As {@link #scoped}, for work without a result. */
    default void run(Runnable work) {
        scoped(() -> {
            work.run();
            return work;
        });
    }

    /** Runs work whose matrices and arrays outlive any scope or workspace that is open. */
    default <T> T unscoped(Supplier<T> work) {
        try (MemoryWorkspace ignored = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
            return work.get();
        }
    }
}
