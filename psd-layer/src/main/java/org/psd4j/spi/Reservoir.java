package org.psd4j.spi;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;

/**
 * A uniform sample of bounded size from a stream of items. It draws how many items to skip (Li's algorithm L, 1994), so
 * most items, such as most patches of most images, are never copied.
 *
 * @param <T> an item as it is kept
 */
public final class Reservoir<T> {
    private static final int ITEMS_AT_ONCE = 1024;

    private final int capacity;
    private final SplittableRandom random;
    private final List<T> items = new ArrayList<>();
    private long seen;
    private long next;
    private double threshold = 1;

    /** Starts an empty sample that keeps at most {@code capacity} items. */
    public Reservoir(int capacity, SplittableRandom random) {
        this.capacity = capacity;
        this.random = random;
    }

    /** {@return the sample so far} */
    public List<T> items() {
        return Collections.unmodifiableList(items);
    }

    /** Offers the stream's next {@code count} items; {@code fetch} copies those with the given places among them. */
    public void offer(int count, Function<int[], List<T>> fetch) {
        long end = seen + count;
        while (next < end) {
            int[] chosen = new int[ITEMS_AT_ONCE];
            int[] slots = new int[ITEMS_AT_ONCE];
            int taken = 0;
            for (; next < end && taken < ITEMS_AT_ONCE; taken++) {
                chosen[taken] = (int) (next - seen);
                slots[taken] = next < capacity ? (int) next : random.nextInt(capacity);
                advance();
            }
            List<T> fetched = fetch.apply(Arrays.copyOf(chosen, taken));
            for (int i = 0; i < taken; i++) {
                if (slots[i] == items.size()) {
                    items.add(fetched.get(i));
                } else {
                    items.set(slots[i], fetched.get(i));
                }
            }
        }
        seen = end;
    }

    private void advance() {
        next++;
        if (next >= capacity) {
            threshold *= StrictMath.pow(1 - random.nextDouble(), 1.0 / capacity);
            next += (long) (StrictMath.log(1 - random.nextDouble()) / StrictMath.log1p(-threshold));
        }
    }
}
