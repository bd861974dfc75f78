package org.psd4j.spi;

import java.util.Collections;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * The daemon threads that the whole library shares. The calling thread takes chunks of its own job too, and so never
 * depends on a free worker. An executor's threads take longer to wake than most products of a training step take to
 * finish, so these spin briefly before they sleep.
 */
public final class Workers {
    private static final long SPIN_NANOS = 200_000;
    private static final BlockingQueue<Job> JOBS = new LinkedBlockingQueue<>();

    /** The threads that the running chunk may use. Outside a job there is no such limit. */
    private static final ThreadLocal<Integer> SHARE = ThreadLocal.withInitial(() -> Integer.MAX_VALUE);

    private static volatile int threads;
    private static int helpers;

    private Workers() {}

    /** Work on the items {@code from} up to {@code to}. */
    @FunctionalInterface
    public interface Chunk {
        void run(int from, int to);
    }

    /** {@return how many threads one job may use} */
    public static int threads() {
        if (threads == 0) {
            setThreads(Integer.getInteger("psd4j.threads", Runtime.getRuntime().availableProcessors()));
        }
        return threads;
    }

    /**
     * Sets how many threads one job may use, the caller's included.
     *
     * @throws IllegalArgumentException if the count is below 1
     */
    public static synchronized void setThreads(int count) {
        if (count < 1) {
            throw new IllegalArgumentException("The thread count must be at least 1, but got " + count + ".");
        }
        for (; helpers < count - 1; helpers++) {
            Thread helper = new Thread(Workers::serve, "psd4j-worker-" + helpers);
            helper.setDaemon(true);
            helper.start();
        }
        threads = count;
    }

    /** {@return how many threads a job started from here could use: inside another job, its chunk's share of them} */
    public static int available() {
        return Math.min(SHARE.get(), threads());
    }

    /** Runs the chunks. After a failure no more are started, and it is rethrown once the running ones have ended. */
    public static void forEachChunk(int items, int chunkSize, Chunk work) {
        int chunks = (int) (((long) items + chunkSize - 1) / chunkSize);
        IntConsumer task = chunk -> work.run(chunk * chunkSize, (int) Math.min(items, (chunk + 1L) * chunkSize));
        int invited = chunks < 2 ? 0 : Math.min(chunks, available()) - 1;
        if (invited == 0) {
            for (int chunk = 0; chunk < chunks; chunk++) {
                task.accept(chunk);
            }
            return;
        }
        Job job = new Job(chunks, Math.max(1, available() / chunks), task);
        JOBS.addAll(Collections.nCopies(invited, job));
        job.work();
        if (!JOBS.isEmpty()) {
            JOBS.removeIf(job::equals);
        }
        job.await();
    }

    private static void serve() {
        try {
            while (true) {
                spinWhile(JOBS::isEmpty);
                JOBS.take().work();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt(); // callers finish their jobs without this helper
        }
    }

    private static void spinWhile(BooleanSupplier waiting) {
        long start = System.nanoTime();
        while (waiting.getAsBoolean() && System.nanoTime() - start < SPIN_NANOS) {
            Thread.onSpinWait();
        }
    }

    private static final class Job {
        private final int chunks;
        private final int share;
        private final IntConsumer task;
        private final AtomicInteger next = new AtomicInteger();
        private final CountDownLatch unfinished;
        private final AtomicReference<Throwable> failure = new AtomicReference<>();

        Job(int chunks, int share, IntConsumer task) {
            this.share = share;
            this.chunks = chunks;
            this.task = task;
            this.unfinished = new CountDownLatch(chunks);
        }

        void work() {
            int outer = SHARE.get();
            SHARE.set(share);
            for (int chunk = next.getAndIncrement(); chunk < chunks; chunk = next.getAndIncrement()) {
                try {
                    if (failure.get() == null) {
                        task.accept(chunk);
                    }
                } catch (Throwable e) { // Kotlin, Scala and DL4J throw checked exceptions without declaring them
                    failure.compareAndSet(null, e);
                }
                unfinished.countDown();
            }
            SHARE.set(outer);
        }

        void await() {
            spinWhile(() -> unfinished.getCount() > 0);
            // Helpers may be writing into the caller's arrays, so an interrupt cannot cut this short.
            boolean interrupted = false;
            while (unfinished.getCount() > 0) {
                try {
                    unfinished.await();
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
            Throwable thrown = failure.get();
            if (thrown != null) {
                ExceptionUtils.rethrow(thrown);
            }
        }
    }
}
