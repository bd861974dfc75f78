package org.psd4j.internal.kernel.heap;

import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Memory;

/**
 * Lends one thread's arrays for the length of a scope, and takes them back when it ends. A new array comes from memory
 * that has long left the cache, and filling it costs more than most of what a training step then does with it.
 */
final class Arena {
    static final Memory MEMORY = new Memory() {
        @Override
        public <T> T scoped(Supplier<T> work) {
            return Arena.scoped(work);
        }

        @Override
        public <T> T unscoped(Supplier<T> work) {
            return suspended(() -> Memory.super.unscoped(work));
        }
    };

    /** How many floats a thread may keep. Beyond this, arrays are left to the garbage collector. */
    private static final int CAPACITY = 1 << 23;

    private static final int LARGEST_LOAN = CAPACITY / 4;

    /** Null outside every scope. */
    private static final ThreadLocal<@Nullable Arena> OPEN = new ThreadLocal<>();

    /** Soft, since a server may have hundreds of idle threads. */
    private static final ThreadLocal<SoftReference<Arena>> IDLE =
            ThreadLocal.withInitial(() -> new SoftReference<>(new Arena()));

    private final Map<Integer, Deque<float[]>> freeByLength = new HashMap<>();
    private final Deque<float[]> lent = new ArrayDeque<>();
    private int freeValues;
    private int lentValues;

    private Arena() {}

    static <T> T scoped(Supplier<T> work) {
        Arena outer = OPEN.get();
        Arena arena = outer != null ? outer : idle();
        int mark = arena.lent.size();
        OPEN.set(arena);
        try {
            return work.get();
        } finally {
            arena.takeBack(mark);
            OPEN.set(outer);
        }
    }

    /** Runs work as if no scope were open. */
    static <T> T suspended(Supplier<T> work) {
        Arena outer = OPEN.get();
        OPEN.remove();
        try {
            return work.get();
        } finally {
            OPEN.set(outer);
        }
    }

    /** Returns an array that lasts until the scope ends. Unless {@code zeroed}, it may hold anything. */
    static float[] array(int length, boolean zeroed) {
        Arena arena = OPEN.get();
        return arena == null || length > LARGEST_LOAN || arena.lentValues + length > CAPACITY
                ? new float[length]
                : arena.lend(length, zeroed);
    }

    /** Returns the same values in an array that no scope takes back. */
    static float[] kept(float[] array) {
        return array.length > LARGEST_LOAN ? array : array.clone();
    }

    /** The arrays that this thread will lend next, for tests to fill with rubbish. */
    static List<float[]> spareArrays() {
        return idle().freeByLength.values().stream().flatMap(Deque::stream).toList();
    }

    private static Arena idle() {
        Arena arena = IDLE.get().get();
        if (arena == null) {
            arena = new Arena();
            IDLE.set(new SoftReference<>(arena));
        }
        return arena;
    }

    private float[] lend(int length, boolean zeroed) {
        Deque<float[]> free = freeByLength.get(length);
        float[] array = free == null ? null : free.poll();
        if (array != null) {
            freeValues -= length;
            if (zeroed) {
                Arrays.fill(array, 0);
            }
        } else {
            if (freeValues + lentValues + length > CAPACITY) {
                freeByLength.clear(); // the work has changed shape
                freeValues = 0;
            }
            array = new float[length];
        }
        lent.push(array);
        lentValues += length;
        return array;
    }

    private void takeBack(int mark) {
        while (lent.size() > mark) {
            float[] array = lent.pop();

            freeByLength
                    .computeIfAbsent(array.length, any -> new ArrayDeque<>())
                    .push(array);
            lentValues -= array.length;
            freeValues += array.length;
        }
    }
}
