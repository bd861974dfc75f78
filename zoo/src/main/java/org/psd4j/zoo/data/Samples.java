package org.psd4j.zoo.data;

import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.ObjIntConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.shade.guava.primitives.Ints;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.model.Columns;
import org.psd4j.spi.Draws;

/**
 * Samples that can be read in any order without all being in memory, with their labels and ids. Instances are
 * immutable, and may be read from many threads. A file that fails while being read throws {@link
 * java.io.UncheckedIOException}.
 */
public final class Samples {
    /** About 2 MB of floats a batch, since features may be many times as large. */
    private static final int BATCH_VALUES = 1 << 19;

    private final int[] shape;
    private final Function<int[], INDArray> reader;
    private final Annotations annotations;

    Samples(int[] shape, Function<int[], INDArray> reader, Annotations annotations) {
        this.shape = shape;
        this.reader = reader;
        this.annotations = annotations;
    }

    /** Wraps a batch that is already in memory. */
    public static Samples of(INDArray batch) {
        int[] shape =
                Arrays.stream(batch.shape()).skip(1).mapToInt(Math::toIntExact).toArray();
        int size = Math.toIntExact(batch.size(0));
        INDArray flat = Kernels.forType(DataType.FLOAT).contiguous(batch).reshape(size, -1);
        return new Samples(shape, rows -> Nd4j.pullRows(flat, 1, rows, 'c'), Annotations.numbered(size));
    }

    /** Returns these samples with one label each; an empty one means unlabelled. */
    public Samples withLabels(List<String> labels) {
        if (labels.size() != size()) {
            throw new IllegalArgumentException("There are %d samples but %d labels.".formatted(size(), labels.size()));
        }
        return new Samples(shape, reader, annotations.withLabels(List.copyOf(labels)::get));
    }

    public int size() {
        return annotations.size();
    }

    /** Returns the shape of one sample: [width], or [channels, height, width]. */
    public int[] shape() {
        return shape.clone();
    }

    /** Returns the given samples as a FLOAT batch. */
    public INDArray read(int... rows) {
        Arrays.stream(rows).forEach(row -> Objects.checkIndex(row, size()));
        return reader.apply(rows).reshape(Ints.concat(new int[] {rows.length}, shape));
    }

    public INDArray readAll() {
        return collect(UnaryOperator.identity()).reshape(Ints.concat(new int[] {size()}, shape));
    }

    /** Returns a sample's label, which is empty if it has none. */
    public String label(int row) {
        return annotations.label().apply(row);
    }

    /** Returns the distinct labels, in order: by value if all are whole numbers, and otherwise as text. */
    public List<String> classNames() {
        List<String> names = IntStream.range(0, size())
                .mapToObj(this::label)
                .filter(label -> !label.isEmpty())
                .distinct()
                .sorted()
                .toList();
        boolean numbers = names.stream().allMatch(name -> name.matches("-?\\d{1,18}"));
        return numbers
                ? names.stream()
                        .sorted(Comparator.comparingLong(Long::parseLong))
                        .toList()
                : names;
    }

    /** Returns each sample's place among the given classes, or -1. */
    public int[] classIndices(List<String> classNames) {
        Map<String, Integer> places = new HashMap<>();
        classNames.forEach(name -> places.put(name, places.size()));
        return IntStream.range(0, size())
                .map(row -> places.getOrDefault(label(row), -1))
                .toArray();
    }

    /** Returns samples × classes, with a row of zeros for a sample of none of them. */
    public INDArray oneHotLabels(List<String> classNames) {
        float[][] oneHot = new float[size()][classNames.size()];
        int[] indices = classIndices(classNames);
        IntStream.range(0, size()).filter(row -> indices[row] >= 0).forEach(row -> oneHot[row][indices[row]] = 1);
        return Nd4j.createFromArray(oneHot);
    }

    /** Returns the headings of {@link #id}: "path", "row", or a table's id columns. */
    public List<String> idNames() {
        return annotations.idNames();
    }

    /** Returns what tells a sample from the others in results. Rows count from 1. */
    public List<String> id(int row) {
        return annotations.id().apply(row);
    }

    /** Returns the roles of the columns, if the samples are a table's rows. */
    public Optional<Columns> columns() {
        return Optional.ofNullable(annotations.columns());
    }

    /** Returns a view of the given samples. */
    public Samples select(int... rows) {
        int[] chosen = rows.clone();
        return new Samples(
                shape, some -> read(Arrays.stream(some).map(row -> chosen[row]).toArray()), annotations.select(chosen));
    }

    /** Returns a view of the samples that pass a test of their row. */
    public Samples filter(IntPredicate keep) {
        return select(IntStream.range(0, size()).filter(keep).toArray());
    }

    /** Returns a view of these samples and then the others, with row numbers for ids and no labels. */
    public Samples followedBy(Samples others) {
        if (!Arrays.equals(shape, others.shape)) {
            throw new IllegalArgumentException("Samples of %s and of %s cannot be used together."
                    .formatted(Arrays.toString(shape), Arrays.toString(others.shape)));
        }
        return new Samples(shape, rows -> readMixed(rows, others), Annotations.numbered(size() + others.size()));
    }

    /** Returns a view whose batches pass through a function that keeps their shape. */
    public Samples map(UnaryOperator<INDArray> function) {
        return new Samples(shape, rows -> function.apply(read(rows)), annotations);
    }

    /**
     * Applies a function to all samples once, and returns its results, held in memory, with the same labels and ids.
     */
    public Samples cached(UnaryOperator<INDArray> function) {
        long[] resultShape = function.apply(read(0)).shape().clone();
        resultShape[0] = size();
        Samples results = of(collect(function).reshape(resultShape));
        return new Samples(results.shape, results.reader, annotations);
    }

    /** Hands over the samples in order, in batches of a size that suits them, each with the row that it starts at. */
    public void forEachBatch(ObjIntConsumer<INDArray> work) {
        int batch = Math.max(2, Math.min(1024, BATCH_VALUES / width(shape)));
        for (int from = 0; from < size(); from += batch) {
            INDArray features =
                    read(IntStream.range(from, Math.min(size(), from + batch)).toArray());
            work.accept(features, from);
        }
    }

    /** Applies a function, such as a network's {@code output}, batch by batch, and returns its rows as one matrix. */
    public INDArray collect(UnaryOperator<INDArray> function) {
        INDArray[] all = new INDArray[1];
        forEachBatch((batch, from) -> {
            INDArray rows = function.apply(batch).reshape('c', batch.size(0), -1);
            if (from == 0) {
                all[0] = Nd4j.createUninitialized(DataType.FLOAT, size(), rows.size(1));
            }
            Kernels kernels = Kernels.forType(DataType.FLOAT);
            kernels.forEachChunk(1, 1, (first, last) -> kernels.samples(rows).writeTo(all[0], from * rows.size(1)));
        });
        return all[0];
    }

    /** Returns batches without labels, in order. */
    public DataSetIterator iterator(int batchSize) {
        return new SampleIterator(
                this, batchSize, List.of(), pass -> IntStream.range(0, size()).toArray());
    }

    /** Returns batches in a new order for each pass, with one-hot labels if classes are given. */
    public DataSetIterator shuffled(int batchSize, long seed, List<String> classNames) {
        return new SampleIterator(this, batchSize, classNames, pass -> Draws.permutation(size(), Draws.at(seed, pass)));
    }

    /** Takes flat rows as images or the reverse, if they have as many values; anything else is the wrong data. */
    Samples shapedAs(int[] wanted, String source) throws IOException {
        boolean oneIsFlat = shape.length == 1 || wanted.length == 1;
        if (!Arrays.equals(shape, wanted) && !(oneIsFlat && width(shape) == width(wanted))) {
            throw new IOException("%s has samples of %s, but %s is needed."
                    .formatted(source, Arrays.toString(shape), Arrays.toString(wanted)));
        }
        return new Samples(wanted, reader, annotations);
    }

    static int width(int[] shape) {
        return Arrays.stream(shape).reduce(1, Math::multiplyExact);
    }

    private INDArray readMixed(int[] rows, Samples others) {
        int[] own = Arrays.stream(rows).filter(row -> row < size()).toArray();
        int[] theirs = Arrays.stream(rows)
                .filter(row -> row >= size())
                .map(row -> row - size())
                .toArray();
        if (own.length == 0 || theirs.length == 0) {
            return own.length == 0 ? others.read(theirs) : read(own);
        }
        int[] next = {0, own.length};
        int[] places =
                Arrays.stream(rows).map(row -> next[row < size() ? 0 : 1]++).toArray();
        return of(Nd4j.concat(0, read(own), others.read(theirs))).read(places);
    }
}
