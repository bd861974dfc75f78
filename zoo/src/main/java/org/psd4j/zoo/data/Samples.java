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
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.ObjIntConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.model.Columns;
import org.psd4j.model.Input;
import org.psd4j.model.Preprocessing;
import org.psd4j.spi.Draws;
import org.psd4j.spi.Series;

/**
 * Samples that can be read in any order without all being in memory, with their labels and ids. Instances are
 * immutable, and may be read from many threads. Samples from a table or an array hold a file open until they are {@link
 * #close closed}. A file that fails while being read throws {@link java.io.UncheckedIOException}, as does reading it
 * from an interrupted thread, which leaves the other threads unaffected.
 */
public final class Samples implements Closeable {
    private final Input input;
    private final Storage storage;
    private final Annotations annotations;
    private final DataType type;

    private Samples(Input input, Storage storage, Annotations annotations, DataType type) {
        this.input = input;
        this.storage = storage;
        this.annotations = annotations;
        this.type = type;
    }

    Samples(Input input, Storage storage, Annotations annotations) {
        this(input, storage, annotations, DataType.FLOAT);
    }

    /**
     * Wraps a batch that is already in memory.
     *
     * @param batch [samples, width], [samples, channels, time] or [samples, channels, height, width]; NaN in every
     *     channel at the end marks a shorter series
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
        Input input = Input.of(shape);
        Samples whole = new Samples(
                input,
                Storage.withoutFiles(
                        (rows, as, gaps) -> Nd4j.pullRows(flat, 1, rows, 'c').castTo(as), flat.dataType()),
                Annotations.numbered(size));
        int[] lengths = input.hasTime() ? Series.lengths(typed) : new int[0];
        return Arrays.stream(lengths).allMatch(length -> length == input.steps())
                ? whole
                : whole.cut(input, row -> lengths[row]);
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
        return new Samples(input, storage, annotations, type);
    }

    /** {@return the number of samples} */
    public int size() {
        return annotations.size();
    }

    /** {@return the shape of one sample: [width], [channels, time] or [channels, height, width]} */
    public int[] shape() {
        return input.shape();
    }

    /** {@return the kind and size of the samples, and how they were read} */
    public Input input() {
        return input;
    }

    /** {@return the steps of each series or window, without reading any; 1 for each other sample} */
    public int[] lengths() {
        return IntStream.range(0, size()).map(this::length).toArray();
    }

    /**
     * Reads the given samples. Series that are shorter than the {@link #shape} are padded at the end with NaN.
     *
     * @return [rows, shape...], as FLOAT unless {@link #as} chose otherwise
     * @throws IndexOutOfBoundsException if a row is not between 0 and {@code size() - 1}
     * @throws IllegalStateException if the samples' file has been closed
     */
    public INDArray read(int... rows) {
        Arrays.stream(rows).forEach(row -> Objects.checkIndex(row, size()));
        return new Batches(this).padded(rows, type, false, input.steps(), Double.NaN);
    }

    /** {@return all samples as one batch of [size, shape], in the type that {@link #read} gives} */
    public INDArray readAll() {
        return new Batches(this)
                .collect(UnaryOperator.identity(), type, true)
                .reshape(ArrayUtils.insert(0, shape(), size()));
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

    /**
     * Says which samples follow one another in time. A run is one file's rows, or those of one group in it. Its samples
     * are in the order of their rows, but those of other runs may lie between them.
     *
     * @return a number from 0 for each sample, which is 0 throughout for data that is no table
     */
    public int[] runs() {
        return IntStream.range(0, size()).map(annotations.run()).toArray();
    }

    /** {@return whether two samples are windows that share a row of a log} */
    public boolean overlap(int row, int other) {
        IntToLongFunction start = annotations.start();
        return start != null && Math.abs(start.applyAsLong(row) - start.applyAsLong(other)) < input.steps();
    }

    /** {@return a view of the given samples} */
    public Samples select(int... rows) {
        int[] chosen = rows.clone();
        Storage selected = storage.with(
                (some, as, gaps) ->
                        readUnpadded(Arrays.stream(some).map(row -> chosen[row]).toArray(), as, gaps),
                hasOwnLengths() ? row -> length(chosen[row]) : null);
        return new Samples(input, selected, annotations.select(chosen), type);
    }

    /** {@return a view in which each sample is one row of all its values, with no ids or labels} */
    public Samples flattened() {
        return reshaped(Input.of(input.values())).annotated(Annotations.numbered(size()));
    }

    /** {@return a view whose batches have NaN where this one's have a value that was filled in} */
    public Samples withGaps() {
        Storage raw = storage.with((rows, as, gaps) -> readUnpadded(rows, as, true), storage.length());
        return new Samples(input, raw, annotations, type);
    }

    /**
     * Drops the ends of long series.
     *
     * @return a view in which no sample has more than this many steps
     * @throws IllegalArgumentException if that is below 1
     */
    public Samples truncated(int steps) {
        if (steps >= input.steps()) {
            return this;
        }
        Input shorter = Input.of(input.features(), steps).with(input.reading());
        return cut(shorter, row -> Math.min(steps, length(row)));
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
        boolean signals = input.hasTime() && others.input.hasTime() && input.features() == others.input.features();
        if (!signals && !Arrays.equals(shape(), others.shape())) {
            throw new IllegalArgumentException("Samples of %s and of %s cannot be used together."
                    .formatted(Arrays.toString(shape()), Arrays.toString(others.shape())));
        }
        boolean alike = input.steps() == others.input.steps() && !hasOwnLengths() && !others.hasOwnLengths();
        Input joined = alike
                ? input
                : new Input.Series(input.features(), Math.max(input.steps(), others.input.steps()), input.reading());
        Storage both = new Storage(
                (rows, as, gaps) -> readMixed(rows, others, as, gaps),
                (storage.precision().width() >= others.storage.precision().width() ? this : others).storage.precision(),
                storage.fill() != null ? storage.fill() : others.storage.fill(),
                alike ? null : row -> row < size() ? length(row) : others.length(row - size()),
                () -> {
                    try (others) {
                        close();
                    }
                },
                storage.progress());
        return new Samples(joined, both, placedIn(joined).followedBy(others.placedIn(joined)), type);
    }

    /** {@return a view whose batches pass through a function that keeps their shape} */
    public Samples map(UnaryOperator<INDArray> function) {
        // The function gets this view's type, whatever a later view asks for.
        Storage mapped = new Storage(
                (rows, as, gaps) -> {
                    INDArray result = function.apply(readUnpadded(rows, type, gaps));
                    return as == type ? result : result.castTo(as);
                },
                storage.precision() == DataType.UINT8 ? DataType.UINT8 : type,
                null,
                storage.length(),
                storage.closer(),
                storage.progress());
        return new Samples(transformed(), mapped, annotations, type);
    }

    /**
     * Applies a function to all samples once.
     *
     * @return its results, held in memory as FLOAT, with the same labels and ids
     */
    public Samples cached(UnaryOperator<INDArray> function) {
        INDArray first = readUnpadded(new int[] {0}, type, false);
        INDArray probe = function.apply(first);
        if (hasOwnLengths() && probe.equalShapes(first)) {
            return cachedSeries(function);
        }
        INDArray all = collect(function);
        long[] shape = (probe.length() == all.size(1) ? probe : function.apply(read(0)))
                .shape()
                .clone();
        shape[0] = size();
        Samples held = of(all.reshape(shape)).annotated(annotations);
        return Arrays.equals(held.shape(), shape()) ? new Samples(transformed(), held.storage, annotations) : held;
    }

    private Samples cachedSeries(UnaryOperator<INDArray> function) {
        float[][] series = new float[size()][];
        forEachBatch((batch, from) -> {
            float[][] results =
                    function.apply(batch).reshape('c', batch.size(0), -1).toFloatMatrix();
            System.arraycopy(results, 0, series, from, results.length);
        });
        Storage.Reader reader = (rows, as, gaps) -> Nd4j.createFromArray(
                        Arrays.stream(rows).mapToObj(row -> series[row]).toArray(float[][]::new))
                .castTo(as);
        Storage held = new Storage(reader, DataType.FLOAT, null, storage.length(), () -> {});
        return new Samples(transformed(), held, annotations);
    }

    /**
     * Hands over the samples in order, in batches of a size that suits them, each with the row that it starts at. The
     * series of one batch are equally long, and are not padded.
     */
    public void forEachBatch(ObjIntConsumer<INDArray> work) {
        new Batches(this).forEach(false, work);
    }

    /**
     * Applies a function, such as a network's {@code output}, to the batches of {@link #forEachBatch}. If the size of
     * its results follows the length of a series, it is applied to the padded batches of {@link #read} instead.
     *
     * @return its results as one FLOAT matrix of [samples, values in a result]
     */
    public INDArray collect(UnaryOperator<INDArray> function) {
        return new Batches(this).collect(function, DataType.FLOAT, false);
    }

    /**
     * Iterates in order. Series of unequal lengths are padded with zeros, under a feature mask.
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

    DataType type() {
        return type;
    }

    Samples annotated(Annotations others) {
        return new Samples(input, storage, others, type);
    }

    Samples reportingTo(Consumer<String> progress) {
        return new Samples(input, storage.reportingTo(progress), annotations, type);
    }

    Samples readAs(Input.Reading reading) {
        return new Samples(input.with(reading), storage, annotations, type);
    }

    boolean hasOwnLengths() {
        return storage.length() != null;
    }

    int length(int row) {
        IntUnaryOperator length = storage.length();
        return length == null ? input.steps() : length.applyAsInt(row);
    }

    /** Takes flat rows as images or the reverse, if they have as many values; anything else is the wrong data. */
    Samples shapedAs(Input wanted, String source) throws IOException {
        if (input.hasTime() && wanted.hasTime() && input.features() == wanted.features()) {
            return this;
        }
        boolean oneIsFlat = input instanceof Input.Rows || wanted instanceof Input.Rows;
        if (!Arrays.equals(shape(), wanted.shape()) && !(oneIsFlat && input.values() == wanted.values())) {
            throw new IOException("%s has samples of %s, but %s is needed."
                    .formatted(source, Arrays.toString(shape()), Arrays.toString(wanted.shape())));
        }
        return reshaped(Input.of(wanted.shape()).with(input.reading()));
    }

    /** Reads samples that are equally long. */
    INDArray readUnpadded(int[] rows, DataType as, boolean gaps) {
        Arrays.stream(rows).forEach(row -> Objects.checkIndex(row, size()));
        int[] shape = hasOwnLengths() && rows.length > 0 ? new int[] {input.features(), length(rows[0])} : shape();
        return storage.reader().read(rows, as, gaps).reshape(ArrayUtils.insert(0, shape, rows.length));
    }

    /** The results of a function have other units, so the markers and treatment of missing values no longer apply. */
    private Input transformed() {
        Input.Reading raw = input.reading();
        return input.with(new Input.Reading(
                raw.columns(), raw.group(), Input.MissingPolicy.REFUSE, List.of(), raw.timeFormat(), raw.sampleRate()));
    }

    private Samples reshaped(Input other) {
        Storage.Reader whole = (rows, as, gaps) -> new Batches(this).padded(rows, as, gaps, input.steps(), Double.NaN);
        return new Samples(other, hasOwnLengths() ? storage.with(whole, null) : storage, annotations, type);
    }

    /** Returns a view of the first steps of each series. */
    private Samples cut(Input shorter, IntUnaryOperator lengths) {
        Storage.Reader reader = (rows, as, gaps) -> new Batches(this)
                .padded(
                        rows,
                        as,
                        gaps,
                        Arrays.stream(rows).map(this::length).max().orElse(1),
                        0)
                .get(NDArrayIndex.all(), NDArrayIndex.all(), NDArrayIndex.interval(0, lengths.applyAsInt(rows[0])))
                .dup('c');
        return new Samples(shorter, storage.with(reader, lengths), placedIn(shorter), type);
    }

    /** A value's number within its sample depends on the steps of the shape. */
    private Annotations placedIn(Input other) {
        return annotations.withPlaces((row, value) ->
                annotations.place().apply(row, value / other.steps() * input.steps() + value % other.steps()));
    }

    private INDArray readMixed(int[] rows, Samples others, DataType as, boolean gaps) {
        int[] own = Arrays.stream(rows).filter(row -> row < size()).toArray();
        int[] theirs = Arrays.stream(rows)
                .filter(row -> row >= size())
                .map(row -> row - size())
                .toArray();
        if (own.length == 0 || theirs.length == 0) {
            return own.length == 0 ? others.readUnpadded(theirs, as, gaps) : readUnpadded(own, as, gaps);
        }
        int[] next = {0, own.length};
        int[] places =
                Arrays.stream(rows).map(row -> next[row < size() ? 0 : 1]++).toArray();
        INDArray both = Nd4j.concat(0, readUnpadded(own, as, gaps), others.readUnpadded(theirs, as, gaps));
        return Nd4j.pullRows(both.reshape('c', rows.length, -1), 1, places, 'c');
    }
}
