package org.psd4j.zoo.data;

import java.io.Closeable;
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
import java.util.function.IntToLongFunction;
import java.util.function.ObjIntConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.model.Columns;
import org.psd4j.model.Preprocessing;
import org.psd4j.spi.Draws;

/**
 * Samples that can be read in any order without all being in memory, with their labels and ids. Instances are
 * immutable, and may be read from many threads. Samples from a table or an array hold a file open until they are {@link
 * #close closed}. A file that fails while being read throws {@link java.io.UncheckedIOException}, as does reading it
 * from an interrupted thread, which leaves the other threads unaffected.
 */
public final class Samples implements Closeable {
    /** About 2 MB of floats a batch, since features may be many times as large. */
    private static final int BATCH_VALUES = 1 << 19;

    private final int[] shape;
    private final Storage storage;
    private final Annotations annotations;
    private final DataType type;

    private Samples(int[] shape, Storage storage, Annotations annotations, DataType type) {
        this.shape = shape;
        this.storage = storage;
        this.annotations = annotations;
        this.type = type;
    }

    Samples(int[] shape, Storage storage, Annotations annotations) {
        this(shape, storage, annotations, DataType.FLOAT);
    }

    /** Makes samples of images, which a function decodes to FLOAT pixels. */
    Samples(int[] shape, Function<int[], INDArray> images, Annotations annotations) {
        this(shape, Storage.withoutFiles((rows, as) -> images.apply(rows).castTo(as), DataType.UINT8), annotations);
    }

    /**
     * Wraps a batch that is already in memory.
     *
     * @param batch [samples, width], [samples, channels, time] or [samples, channels, height, width]
     * @return unlabelled samples, whose ids are their row numbers
     */
    public static Samples of(INDArray batch) {
        int[] shape =
                Arrays.stream(batch.shape()).skip(1).mapToInt(Math::toIntExact).toArray();
        int size = Math.toIntExact(batch.size(0));
        boolean fitsFloat =
                batch.dataType() == DataType.FLOAT || batch.dataType().width() < Float.BYTES;
        INDArray typed = batch.castTo(fitsFloat ? DataType.FLOAT : DataType.DOUBLE);
        boolean inRowOrder = typed.ordering() == 'c' && Shape.hasDefaultStridesForShape(typed);
        INDArray flat = (inRowOrder ? typed : typed.dup('c')).reshape(size, -1);
        return new Samples(
                shape,
                Storage.withoutFiles(
                        (rows, as) -> Nd4j.pullRows(flat, 1, rows, 'c').castTo(as), flat.dataType()),
                Annotations.numbered(size));
    }

    /**
     * Labels the samples.
     *
     * @param labels one for each sample; an empty one means unlabelled
     * @return a view with these labels
     * @throws IllegalArgumentException if there are more or fewer labels than samples
     */
    public Samples withLabels(List<String> labels) {
        if (labels.size() != size()) {
            throw new IllegalArgumentException("There are %d samples but %d labels.".formatted(size(), labels.size()));
        }
        return annotated(annotations.withLabels(List.copyOf(labels)::get));
    }

    /**
     * Chooses the type of the batches, which is FLOAT until this is called. DOUBLE keeps the precision of a table, or
     * of an array of doubles or wide integers, for a model whose {@link Preprocessing#inputType} asks for it.
     *
     * @return a view whose batches have this type
     * @throws IllegalArgumentException unless the type is FLOAT or DOUBLE
     */
    public Samples as(DataType type) {
        if (type != DataType.FLOAT && type != DataType.DOUBLE) {
            throw new IllegalArgumentException("Samples are read as FLOAT or DOUBLE, but got " + type + ".");
        }
        return new Samples(shape, storage, annotations, type);
    }

    /** {@return the number of samples} */
    public int size() {
        return annotations.size();
    }

    /** {@return the shape of one sample: [width], [channels, time] or [channels, height, width]} */
    public int[] shape() {
        return shape.clone();
    }

    /**
     * Reads the given samples.
     *
     * @return [rows, shape...], as FLOAT unless {@link #as} chose otherwise
     * @throws IndexOutOfBoundsException if a row is not between 0 and {@code size() - 1}
     * @throws IllegalStateException if the samples' file has been closed
     */
    public INDArray read(int... rows) {
        return read(rows, type);
    }

    /** {@return all samples as one batch of [size, shape], in the type that {@link #read} gives} */
    public INDArray readAll() {
        return collect(UnaryOperator.identity(), type).reshape(batchShape(size()));
    }

    /** {@return a sample's label, which is empty if it has none} */
    public String label(int row) {
        return annotations.label().apply(row);
    }

    /** {@return the distinct labels, in order: by value if all are whole numbers, and otherwise as text} */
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

    /**
     * Finds each sample's class. A whole number matches however it is written, so 0 is the class "0.0".
     *
     * @return each sample's place among the given classes, or -1
     */
    public int[] classIndices(List<String> classNames) {
        Map<String, Integer> places = new HashMap<>();
        IntStream.range(0, classNames.size()).forEach(place -> places.put(classNames.get(place), place));
        IntStream.range(0, classNames.size())
                .forEach(place -> places.putIfAbsent(Labels.key(classNames.get(place)), place));
        return IntStream.range(0, size())
                .mapToObj(this::label)
                .mapToInt(label -> places.getOrDefault(places.containsKey(label) ? label : Labels.key(label), -1))
                .toArray();
    }

    /** {@return [samples, classes], with a row of zeros for a sample of none of them} */
    public INDArray oneHotLabels(List<String> classNames) {
        float[][] oneHot = new float[size()][classNames.size()];
        int[] indices = classIndices(classNames);
        IntStream.range(0, size()).filter(row -> indices[row] >= 0).forEach(row -> oneHot[row][indices[row]] = 1);
        return Nd4j.createFromArray(oneHot);
    }

    /** {@return the headings of {@link #id}: "path", "row", or the columns of a table or a file of labels} */
    public List<String> idNames() {
        return annotations.idNames();
    }

    /** {@return what tells a sample from the others in results, where rows count from 1} */
    public List<String> id(int row) {
        return annotations.id().apply(row);
    }

    /** {@return the roles of the columns, if the samples are a table's rows} */
    public Optional<Columns> columns() {
        return Optional.ofNullable(annotations.columns());
    }

    /**
     * Says which samples are not independent, and so belong in one fold of a cross-validation.
     *
     * @return a number for each sample, from the {@link DataReader#groupColumn} or else from a window's stretch of its
     *     log; or nothing if neither applies
     */
    public Optional<long[]> groups() {
        return Optional.ofNullable(annotations.group())
                .map(group -> IntStream.range(0, size()).mapToLong(group).toArray());
    }

    /** {@return whether two samples are windows that share a row of a log} */
    public boolean overlap(int row, int other) {
        IntToLongFunction start = annotations.start();
        return start != null && Math.abs(start.applyAsLong(row) - start.applyAsLong(other)) < shape[1];
    }

    /** {@return a view of the given samples} */
    public Samples select(int... rows) {
        int[] chosen = rows.clone();
        Storage selected = storage.withReader(
                (some, as) -> read(Arrays.stream(some).map(row -> chosen[row]).toArray(), as));
        return new Samples(shape, selected, annotations.select(chosen), type);
    }

    /** {@return a view in which each sample is one row of all its values, with no ids or labels} */
    public Samples flattened() {
        return new Samples(new int[] {width(shape)}, storage, Annotations.numbered(size()), type);
    }

    /** {@return a view of the samples that pass a test of their row} */
    public Samples filter(IntPredicate keep) {
        return select(IntStream.range(0, size()).filter(keep).toArray());
    }

    /**
     * Joins two sets of samples. Closing the result closes both.
     *
     * @return a view of these samples and then the others, with row numbers for ids and no labels
     * @throws IllegalArgumentException if their shapes differ, other than in the length of signals
     */
    public Samples followedBy(Samples others) {
        if (differsInLength(others.shape)) {
            int steps = Math.max(shape[1], others.shape[1]);
            return paddedTo(steps).followedBy(others.paddedTo(steps));
        }
        if (!Arrays.equals(shape, others.shape)) {
            throw new IllegalArgumentException("Samples of %s and of %s cannot be used together."
                    .formatted(Arrays.toString(shape), Arrays.toString(others.shape)));
        }
        DataType precision =
                storage.precision().width() >= others.storage.precision().width()
                        ? storage.precision()
                        : others.storage.precision();
        double[] fill = storage.fill() != null ? storage.fill() : others.storage.fill();
        Storage both = new Storage((rows, as) -> readMixed(rows, others, as), precision, fill, storage.hop(), () -> {
            try (others) {
                close();
            }
        });
        Annotations numbered = Annotations.numbered(size() + others.size())
                .withPlaces((row, column) -> row < size()
                        ? annotations.place().apply(row, column)
                        : others.annotations.place().apply(row - size(), column));
        return new Samples(shape, both, numbered, type);
    }

    /** {@return a view whose batches pass through a function that keeps their shape} */
    public Samples map(UnaryOperator<INDArray> function) {
        // The function gets this view's type, whatever a later view asks for. Its results have other units, so the
        // values that fill in the raw samples do not apply to them.
        Storage mapped = new Storage(
                (rows, as) -> {
                    INDArray result = function.apply(read(rows));
                    return as == type ? result : result.castTo(as);
                },
                storage.precision() == DataType.UINT8 ? DataType.UINT8 : type,
                null,
                storage.hop(),
                storage.closer());
        return new Samples(shape, mapped, annotations, type);
    }

    /**
     * Applies a function to all samples once.
     *
     * @return its results, held in memory as FLOAT, with the same labels and ids
     */
    public Samples cached(UnaryOperator<INDArray> function) {
        long[] resultShape = function.apply(read(0)).shape().clone();
        resultShape[0] = size();
        return of(collect(function).reshape(resultShape)).annotated(annotations);
    }

    /** Hands over the samples in order, in batches of a size that suits them, each with the row that it starts at. */
    public void forEachBatch(ObjIntConsumer<INDArray> work) {
        int batch = batchSize();
        for (int from = 0; from < size(); from += batch) {
            INDArray features =
                    read(IntStream.range(from, Math.min(size(), from + batch)).toArray());
            work.accept(features, from);
        }
    }

    /**
     * Applies a function, such as a network's {@code output}, batch by batch.
     *
     * @return its results as one FLOAT matrix of [samples, values in a result]
     */
    public INDArray collect(UnaryOperator<INDArray> function) {
        return collect(function, DataType.FLOAT);
    }

    /**
     * Iterates in order.
     *
     * @return batches without labels
     * @throws IllegalArgumentException if the batch size is below 1
     */
    public DataSetIterator iterator(int batchSize) {
        return new SampleIterator(
                this, batchSize, List.of(), pass -> IntStream.range(0, size()).toArray());
    }

    /**
     * Iterates in a new order for each pass, which follows from the seed.
     *
     * @return batches, with one-hot labels if classes are given
     * @throws IllegalArgumentException if the batch size is below 1
     */
    public DataSetIterator shuffled(int batchSize, long seed, List<String> classNames) {
        return new SampleIterator(this, batchSize, classNames, pass -> Draws.permutation(size(), Draws.at(seed, pass)));
    }

    /** Releases the file that these samples and all their views share. Closing again does nothing. */
    @Override
    public void close() {
        storage.closer().run();
    }

    Storage storage() {
        return storage;
    }

    Annotations annotations() {
        return annotations;
    }

    Samples annotated(Annotations others) {
        return new Samples(shape, storage, others, type);
    }

    /** Takes flat rows as images or the reverse, if they have as many values; anything else is the wrong data. */
    Samples shapedAs(int[] wanted, String source) throws IOException {
        if (differsInLength(wanted)) {
            return this;
        }
        boolean oneIsFlat = shape.length == 1 || wanted.length == 1;
        if (!Arrays.equals(shape, wanted) && !(oneIsFlat && width(shape) == width(wanted))) {
            throw new IOException("%s has samples of %s, but %s is needed."
                    .formatted(source, Arrays.toString(shape), Arrays.toString(wanted)));
        }
        return new Samples(wanted, storage, annotations, type);
    }

    private boolean differsInLength(int[] other) {
        return shape.length == 2 && other.length == 2 && shape[0] == other[0] && shape[1] != other[1];
    }

    private Samples paddedTo(int steps) {
        if (steps == shape[1]) {
            return this;
        }
        Storage padded = storage.withReader((rows, as) -> Nd4j.concat(
                2,
                read(rows, as),
                Nd4j.valueArrayOf(new long[] {rows.length, shape[0], steps - shape[1]}, Double.NaN, as)));
        Annotations placed = annotations.withPlaces(
                (row, column) -> annotations.place().apply(row, column / steps * shape[1] + column % steps));
        return new Samples(new int[] {shape[0], steps}, padded, placed, type);
    }

    int batchSize() {
        return Math.max(2, Math.min(1024, BATCH_VALUES / width(shape)));
    }

    static int width(int[] shape) {
        return Arrays.stream(shape).reduce(1, Math::multiplyExact);
    }

    private int[] batchShape(int rows) {
        return IntStream.concat(IntStream.of(rows), Arrays.stream(shape)).toArray();
    }

    private INDArray read(int[] rows, DataType as) {
        Arrays.stream(rows).forEach(row -> Objects.checkIndex(row, size()));
        return storage.reader().apply(rows, as).reshape(batchShape(rows.length));
    }

    private INDArray collect(UnaryOperator<INDArray> function, DataType as) {
        INDArray[] all = new INDArray[1];
        forEachBatch((batch, from) -> {
            INDArray rows = function.apply(batch).reshape('c', batch.size(0), -1);
            if (from == 0) {
                all[0] = Nd4j.createUninitialized(as, size(), rows.size(1));
            }
            all[0].get(NDArrayIndex.interval(from, from + rows.size(0)), NDArrayIndex.all())
                    .assign(rows.castTo(as));
        });
        return all[0];
    }

    private INDArray readMixed(int[] rows, Samples others, DataType as) {
        int[] own = Arrays.stream(rows).filter(row -> row < size()).toArray();
        int[] theirs = Arrays.stream(rows)
                .filter(row -> row >= size())
                .map(row -> row - size())
                .toArray();
        if (own.length == 0 || theirs.length == 0) {
            return own.length == 0 ? others.read(theirs, as) : read(own, as);
        }
        int[] next = {0, own.length};
        int[] places =
                Arrays.stream(rows).map(row -> next[row < size() ? 0 : 1]++).toArray();
        return of(Nd4j.concat(0, read(own, as), others.read(theirs, as))).read(places, as);
    }
}
