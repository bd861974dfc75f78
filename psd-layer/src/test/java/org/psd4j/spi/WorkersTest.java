package org.psd4j.spi;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.concurrent.CyclicBarrier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class WorkersTest {
    @Test
    @Timeout(
            value = 60,
            threadMode = Timeout.ThreadMode.SEPARATE_THREAD) // the fault that this guards against is a hang
    void anUndeclaredCheckedExceptionOnAWorkerReachesTheCallerAndTheWorkerSurvives() {
        int before = Workers.threads();
        Workers.setThreads(2);
        Thread caller = Thread.currentThread();
        CyclicBarrier bothThreads = new CyclicBarrier(2);
        IOException failure = new IOException("disk gone");
        Workers.Chunk failsOnTheWorker = (from, to) -> {
            try {
                bothThreads.await();
                if (Thread.currentThread() != caller) {
                    throw failure;
                }
            } catch (Exception e) {
                ExceptionUtils.rethrow(e);
            }
        };
        try {
            for (int job = 0; job < before + 2; job++) {
                assertThatThrownBy(() -> Workers.forEachChunk(2, 1, failsOnTheWorker))
                        .isSameAs(failure);
            }
        } finally {
            Workers.setThreads(before);
        }
    }
}
