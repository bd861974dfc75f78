package org.psd4j.zoo.data;

import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Says every five seconds how far one pass over data has come. A shorter pass says nothing. */
final class Progress {
    private static final long INTERVAL = TimeUnit.SECONDS.toNanos(5);

    private final Consumer<String> messages;
    private final String what;
    private final LongSupplier clock;
    private long lastSaid;

    /** Starts a pass whose messages are "Read", a count, and {@code what}. The clock is in nanoseconds. */
    Progress(Consumer<String> messages, String what, LongSupplier clock) {
        this.messages = messages;
        this.what = what;
        this.clock = clock;
        lastSaid = clock.getAsLong();
    }

    static Progress through(Samples samples) {
        String total = String.format(Locale.ROOT, "of %,d samples", samples.size());
        return new Progress(samples.storage().progress(), total, System::nanoTime);
    }

    void reached(long count) {
        long now = clock.getAsLong();
        if (now - lastSaid >= INTERVAL) {
            lastSaid = now;
            messages.accept(String.format(Locale.ROOT, "Read %,d %s", count, what));
        }
    }
}
