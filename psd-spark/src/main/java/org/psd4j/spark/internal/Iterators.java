package org.psd4j.spark.internal;

import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import scala.collection.JavaConverters;

/** Lazy views of a partition, which may not fit in memory. Scala's iterators do the work. */
public final class Iterators {
    private Iterators() {}

    public static <T, R> Iterator<R> flatMap(Iterator<T> items, Function<T, Iterator<R>> function) {
        return JavaConverters.asJavaIterator(JavaConverters.asScalaIterator(items)
                .flatMap(item -> JavaConverters.asScalaIterator(function.apply(item))));
    }

    /** Lists of {@code size} items, of which the last may be shorter. */
    public static <T> Iterator<List<T>> grouped(Iterator<T> items, int size) {
        return JavaConverters.asJavaIterator(
                JavaConverters.asScalaIterator(items).<T>grouped(size).map(JavaConverters::seqAsJavaList));
    }
}
