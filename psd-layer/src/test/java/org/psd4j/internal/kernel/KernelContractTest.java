package org.psd4j.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.GradientUpdater;
import org.nd4j.linalg.learning.config.Adam;
import org.psd4j.internal.kernel.heap.Poison;
import org.psd4j.options.Pooling;
import org.psd4j.spi.Workers;
import org.psd4j.testing.Fixtures;

/** The heap path against the ND4J path in double precision, on seeded shapes that straddle every tile size. */
class KernelContractTest {
    private static final int[] SIZES = {1, 2, 3, 5, 6, 7, 13, 16, 17, 31, 32, 33, 64, 65, 97, 130, 150};
    private static final double TOLERANCE = 1e-5;
    private static final Variable.AdamStep STEP = new Variable.AdamStep(1, 0.1, 0.5, 0.5, 1e-8, true);
    private static final String HEAP =
            ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent() ? "vector" : "plain";

    static IntStream seeds() {
        return IntStream.range(0, 16);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void matrixOperationsAgree(int seed) {
        Random random = new Random(seed);
        int m = size(random);
        int k = size(random);
        int n = size(random);
        double[] perRow = Fixtures.values(Fixtures.gaussian(9, m));
        agree(kernels -> matrix(kernels, 1, m, k).times(matrix(kernels, 2, k, n)));
        agree(kernels -> matrix(kernels, 1, m, k).timesTransposed(matrix(kernels, 2, n, k)));
        agree(kernels -> matrix(kernels, 1, m, k).weightedSums(matrix(kernels, 2, m, n)));
        agree(kernels -> matrix(kernels, 1, m + n, k).gram());
        agree(kernels -> matrix(kernels, 1, m, k)
                .plus(0.3, matrix(kernels, 2, m, k))
                .multiplied(matrix(kernels, 3, m, k))
                .scaled(-2));
        agree(kernels -> matrix(kernels, 1, m, k)
                .plusRow(matrix(kernels, 2, 1, k))
                .timesRow(matrix(kernels, 3, 1, k))
                .columnSums());
        agree(kernels -> kernels.row(matrix(kernels, 1, m, k)
                .shiftRows(perRow)
                .scaleRows(perRow)
                .rowDots(matrix(kernels, 2, m, k).shiftRows(perRow))));
        agree(kernels -> kernels.row(matrix(kernels, 1, m, k).rowSums()));
        agree(kernels -> matrix(kernels, 1, 3 * m, k)
                .transposed(3)
                .reshaped(3 * m, k)
                .rowRange(m, 3 * m)
                .transposed());
        agree(kernels -> matrix(kernels, 1, m, k)
                .beside(matrix(kernels, 2, m, n))
                .columnRange(k / 2, k + n)
                .select(new int[] {m - 1, 0, 0}));
        agree(kernels -> kernels.stack(List.of(
                matrix(kernels, 1, m, k), kernels.arrays().columns(Fixtures.gaussian(2, n, k + 3), 2, k + 2))));
        for (Elementwise function : Elementwise.values()) {
            agree(kernels -> matrix(kernels, 1, m, k).scaled(4).map(function));
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void imageOperationsAgree(int seed) {
        Random random = new Random(seed);
        Layout image = new Layout(1 + random.nextInt(4), grid(random, 9, 9), random.nextBoolean());
        Grid kernel = grid(random, 1, 5);
        Grid dilation = seed % 3 == 0 ? grid(random, 1, 2) : Grid.POINT;
        Grid span = Window.span(kernel, dilation);
        Window window = (random.nextBoolean()
                        ? Window.same(image, span, grid(random, 1, 2))
                        : Window.truncated(image, span, grid(random, 1, 2), grid(random, 2, 2)))
                .dilated(kernel, dilation);
        int images = 1 + random.nextInt(3);
        int units = size(random);
        int rows = images * window.output().cells();
        Pooling.Kind kind = Pooling.Kind.values()[seed % 2];
        Regions regions = seed % 4 < 2
                ? Regions.sliding(
                        new Pooling(kind, 1 + random.nextInt(3), 2, 1 + random.nextInt(3), 1), window.output())
                : Regions.divided(kind, 1 + random.nextInt(6), window.output());
        Function<Kernels, Rows> patches =
                kernels -> matrix(kernels, 1, images, image.size()).patches(window);
        Function<Kernels, FusedPredictor> predictor = kernels -> new FusedPredictor(
                matrix(kernels, 2, units, window.patchSize()),
                matrix(kernels, 3, 1, units),
                matrix(kernels, 4, 1, units),
                seed / 2 % 2,
                1 - 2 * (seed / 2 % 2),
                seed % 3 == 0);
        agree(kernels -> patches.apply(kernels).select(new int[] {0, rows - 1, rows / 2}));
        agree(kernels -> patches.apply(kernels).weightedSums(matrix(kernels, 2, rows, units)));
        agree(kernels -> patches.apply(kernels).activate(predictor.apply(kernels)));
        agree(kernels -> patches.apply(kernels).activatePooled(predictor.apply(kernels), regions));
        agree(kernels -> matrix(kernels, 1, rows, window.patchSize()).overlapAdd(window));
        // Signs make many ties for the maximum.
        agree(kernels -> matrix(kernels, 1, rows, units)
                .map(Elementwise.SIGN)
                .unpooled(regions, matrix(kernels, 2, images * regions.output().cells(), units)));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void convolutionsLargeEnoughForWinogradAgree(int seed) {
        Random random = new Random(seed);
        Layout image = new Layout(4 + random.nextInt(3), grid(random, 42, 7), random.nextBoolean());
        Grid kernel = new Grid(new int[] {5, 6, 8, 9}[seed % 4], 5 + random.nextInt(3));
        Window window = Window.truncated(image, kernel, new Grid(1, 1 + random.nextInt(2)), grid(random, 0, 3));
        int images = 1 + random.nextInt(2);
        int units = size(random);
        Regions regions = Regions.sliding(Pooling.average(5).stride(3), window.output());
        Function<Kernels, Rows> patches =
                kernels -> matrix(kernels, 1, images, image.size()).patches(window);
        Function<Kernels, FusedPredictor> predictor = kernels -> new FusedPredictor(
                matrix(kernels, 2, units, window.patchSize()).scaled(0.1),
                matrix(kernels, 3, 1, units),
                matrix(kernels, 4, 1, units),
                seed / 4 % 2,
                1 - 2 * (seed / 4 % 2),
                seed % 3 == 0);

        agree(kernels ->
                patches.apply(kernels).timesTransposed(predictor.apply(kernels).filters()));
        agree(kernels -> patches.apply(kernels).activate(predictor.apply(kernels)));
        agree(kernels -> patches.apply(kernels).activatePooled(predictor.apply(kernels), regions));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void kernelsWiderThanAVectorAgree(int seed) {
        Random random = new Random(seed);
        Layout image = new Layout(1 + random.nextInt(2), grid(random, 38, 5), true);
        Window window = Window.truncated(image, new Grid(2, 3 + 2 * seed), grid(random, 1, 2), grid(random, 0, 2));
        int images = 1 + random.nextInt(2);
        agree(kernels -> matrix(kernels, 1, images, image.size())
                .patches(window)
                .timesTransposed(matrix(kernels, 2, 5, window.patchSize())));
        agree(kernels -> matrix(kernels, 1, images * window.output().cells(), window.patchSize())
                .overlapAdd(window));
    }

    @Test
    void adamTakesTheStepsOfDl4jsOwn() {
        GradientUpdater<?> adam =
                new Adam(0.1, 0.75, 0.875, 1e-3).instantiate(Nd4j.create(DataType.DOUBLE, 2 * 300 * 137), true);
        INDArray expected = Fixtures.gaussian(DataType.DOUBLE, 9, 300, 137);
        for (int step = 0; step < 3; step++) {
            INDArray update =
                    Fixtures.gaussian(step, 300 * 137).castTo(DataType.DOUBLE).muli(0.5);
            adam.applyUpdater(update, step, 0);
            expected.subi(update.reshape(300, 137));
            expected.divi(expected.norm2(true, 1));
        }
        Function<Kernels, Matrix> steps = kernels -> {
            Variable weights = matrix(kernels, 9, 300, 137).variable();
            Variable mean = kernels.filled(300, 137, 0).variable();
            Variable meanSquare = kernels.filled(300, 137, 0).variable();
            for (int step = 0; step < 3; step++) {
                double rate = 0.1 * Math.sqrt(1 - Math.pow(0.875, step + 1)) / (1 - Math.pow(0.75, step + 1));
                weights.descend(
                        matrix(kernels, step, 300, 137),
                        mean,
                        meanSquare,
                        new Variable.AdamStep(0.5, rate, 0.75, 0.875, 1e-3, true));
            }
            return weights.value();
        };

        agree(steps);
        Fixtures.assertClose(steps.apply(path("")).toDoubles(), Fixtures.values(expected), TOLERANCE);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void sparseOperationsAgree(int seed) {
        Random random = new Random(seed);
        int rows = size(random);
        int inputs = size(random);
        int units = 1 + size(random);
        int second = 1 + random.nextInt(units - 1);
        // Signs make many ties.
        Function<Kernels, Codes> codes = kernels -> {
            Matrix x = matrix(kernels, 1, rows, units).map(seed % 3 == 0 ? Elementwise.SIGN : Elementwise.ABS);
            Matrix bias = matrix(kernels, 2, 1, units).map(Elementwise.SIGN).scaled(0.5);
            Matrix gain = matrix(kernels, 3, 1, units).map(Elementwise.SIGN);
            Support first = kernels.sparse().largest(x, bias, gain, seed % 2 == 0, Support.empty(rows, units), 1);
            Support both = kernels.sparse().largest(x.scaled(-1), bias, gain, seed % 2 == 0, first, second);
            return new SparseMatrix(both, kernels.sparse().pick(x, both))
                    .plusRow(bias)
                    .timesRow(gain);
        };

        agree(kernels ->
                codes.apply(kernels).dense().beside(codes.apply(kernels).values()));
        agree(kernels -> codes.apply(kernels).times(matrix(kernels, 4, units, inputs)));
        agree(kernels -> codes.apply(kernels)
                .correlations(matrix(kernels, 5, rows, inputs), matrix(kernels, 4, units, inputs))
                .columnSums());
        agree(kernels -> matrix(kernels, 1, rows, units)
                .shrunk(matrix(kernels, 2, 1, units).map(Elementwise.ABS), seed % 2 == 0));
        agree(kernels -> {
            Variable mean = kernels.filled(units, inputs, 0).variable();
            Derivative gradient = codes.apply(kernels)
                    .weigh(matrix(kernels, 5, rows, inputs))
                    .and(codes.apply(kernels).weigh(matrix(kernels, 6, rows, inputs)));
            matrix(kernels, 4, units, inputs)
                    .variable()
                    .descend(gradient, mean, mean.value().variable(), STEP);
            return mean.value();
        });
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void productsAndGradientsOfRowsWithFewOrManyZerosAgree(int seed) {
        Random random = new Random(seed);
        int rows = size(random);
        int units = size(random);
        int inputs = 130 + size(random);
        double[] scales = random.doubles(rows).toArray();
        Function<Kernels, Matrix> codes = kernels ->
                matrix(kernels, 1, rows, units).scaleRows(scales).shrunk(kernels.filled(1, units, 0.5), false);

        agree(kernels -> codes.apply(kernels).times(matrix(kernels, 2, units, inputs)));
        agree(kernels -> {
            Variable mean = kernels.filled(units, inputs, 0).variable();
            Derivative gradient = codes.apply(kernels)
                    .weigh(matrix(kernels, 3, rows, inputs))
                    .and(codes.apply(kernels).weigh(matrix(kernels, 4, rows, inputs)));
            matrix(kernels, 2, units, inputs)
                    .variable()
                    .descend(gradient, mean, mean.value().variable(), STEP);
            return mean.value();
        });
    }

    @Test
    void productsSeeAVariableAfterEachStep() {
        agree(kernels -> {
            Variable atoms = matrix(kernels, 1, 301, 137).variable();
            Variable mean = kernels.filled(301, 137, 0).variable();
            Variable meanSquare = kernels.filled(301, 137, 1).variable();
            Matrix y = matrix(kernels, 2, 3, 137);
            for (int step = 0; step < 3; step++) {
                atoms.descend(matrix(kernels, 3 + step, 301, 137), mean, meanSquare, STEP);
                y = y.timesTransposed(atoms.value()).times(atoms.value());
            }
            return y;
        });
    }

    @Test
    void workersWithinWorkersCoverEveryIndexOnce() {
        AtomicIntegerArray visits = new AtomicIntegerArray(200);
        Fixtures.onThreads(5, () -> {
            Workers.forEachChunk(
                    2,
                    1,
                    (part, end) -> Workers.forEachChunk(100, 1, (at, next) -> visits.incrementAndGet(100 * part + at)));
            return visits;
        });
        assertThat(IntStream.range(0, 200).map(visits::get)).containsOnly(1);
    }

    @Test
    void aProductSeesAVariablesNewValues() {
        agree(kernels -> {
            Variable filters = matrix(kernels, 1, 40, 9).variable();
            Matrix before = matrix(kernels, 2, 3, 9).timesTransposed(filters.value());
            filters.setRows(new int[] {39, 2}, matrix(kernels, 3, 2, 9));
            return matrix(kernels, 2, 3, 9).timesTransposed(filters.value()).beside(before);
        });
    }

    @Test
    void detachedAndLastingMatricesOutliveTheirScopeAndLaterOnesStartClean() {
        agree(kernels -> {
            List<Matrix> kept = kernels.memory()
                    .scoped(() -> List.of(
                            matrix(kernels, 1, 5, 7).detached(),
                            kernels.memory()
                                    .unscoped(() -> kernels.memory()
                                            .scoped(() ->
                                                    matrix(kernels, 2, 5, 32).detached())
                                            .columnRange(0, 7)),
                            matrix(kernels, 3, 5, 32).columnRange(0, 7).detached()));
            return kernels.memory()
                    .scoped(() -> kernels.stack(kept)
                            .beside(kernels.matrix(
                                    matrix(kernels, 4, 5, 3).unitRows().toDoubles(), 15, 1))
                            .detached());
        });
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void descentStepsAgree(int seed) {
        Random random = new Random(seed);
        int rows = size(random);
        int units = size(random);
        double[] momentum = random.doubles(rows).toArray();
        boolean[] finished = new boolean[rows];
        agree(kernels -> {
            Descent descent = Penalty.l1(4.0 / 3, seed % 2 == 0)
                    .descend(
                            matrix(kernels, 1, rows, units),
                            matrix(kernels, 2, rows, units),
                            new Descent.Step(0.3, 0.5));
            descent.advance(matrix(kernels, 3, rows, units), momentum, finished);
            Descent.Movement progress = descent.advance(matrix(kernels, 4, rows, units), momentum, finished);
            return Stream.of(progress.moved(), progress.length(), progress.alignment())
                    .map(values -> kernels.matrix(values, rows, 1))
                    .reduce(descent.codes().beside(descent.point()), Matrix::beside);
        });
    }

    @Test
    void theProductMatchesAPlainLoop() {
        double[] a = Fixtures.values(Fixtures.gaussian(1, 7, 201));
        double[] b = Fixtures.values(Fixtures.gaussian(2, 201, 99));
        double[] expected = Vectors.generate(
                7 * 99,
                at -> IntStream.range(0, 201)
                        .mapToDouble(k -> a[at / 99 * 201 + k] * b[k * 99 + at % 99])
                        .sum());
        Kernels kernels = path("");
        Fixtures.assertClose(
                kernels.matrix(a, 7, 201).times(kernels.matrix(b, 201, 99)).toDoubles(), expected, TOLERANCE);
    }

    @Test
    void tanhIsWithinAFewUlpsEverywhereAndKeepsNaN() {
        double[] x = Vectors.generate(4001, i -> (float) ((i - 2000) / 100.0));
        double[] tanh = path("").row(x).map(Elementwise.TANH).toDoubles();
        assertThat(tanh).containsExactly(Vectors.map(x, Math::tanh), within(4e-7));
        assertThat(path("").row(new double[] {Double.NaN}).map(Elementwise.TANH).toDoubles()[0])
                .isNaN();
    }

    @Test
    void anUnknownPathIsRefused() {
        assertThatThrownBy(() -> path("cuda")).hasMessageContaining("nd4j or vector, but is cuda");
    }

    @Test
    void aFailureInAWorkerReachesTheCaller() {
        assertThatThrownBy(() -> Workers.forEachChunk(100, 1, (from, to) -> Objects.checkIndex(from, 99)))
                .isInstanceOf(IndexOutOfBoundsException.class);
    }

    private static void agree(Function<Kernels, Matrix> operation) {
        Kernels reference = Kernels.forType(DataType.DOUBLE);
        INDArray expected = reference.arrays().toArray(operation.apply(reference));
        for (String name : List.of("", "nd4j")) {
            Kernels kernels = path(name);
            assertThat(kernels.name()).isEqualTo(name.isEmpty() ? HEAP : name);
            Fixtures.assertClose(kernels.arrays().toArray(operation.apply(kernels)), expected, TOLERANCE);
        }
        // The first pass fills this thread's arena, so the second is lent arrays that hold NaN.
        Kernels vector = path("");
        Fixtures.onThreads(1, () -> {
            vector.memory().run(() -> operation.apply(vector));
            assertThat(Poison.fillReusedArrays()).isPositive();
            vector.memory()
                    .run(() -> Fixtures.assertClose(
                            vector.arrays().toArray(operation.apply(vector)), expected, TOLERANCE));
            return vector;
        });
    }

    private static Kernels path(String name) {
        return Fixtures.onPath(name, () -> Kernels.forType(DataType.FLOAT));
    }

    private static Matrix matrix(Kernels kernels, int seed, int rows, int columns) {
        return kernels.arrays().samples(Fixtures.gaussian(seed, rows, columns));
    }

    private static int size(Random random) {
        return SIZES[random.nextInt(SIZES.length)];
    }

    private static Grid grid(Random random, int least, int choices) {
        return new Grid(least + random.nextInt(choices), least + random.nextInt(choices));
    }

    @Test
    void aDescentTakesAnyPenaltysProximalStep() {
        // With B = I and the penalty 3‖z‖², the minimum of ‖y − z‖² + 3‖z‖² is y / 4.
        Penalty ridge = new Penalty(0, Norm.l1(), 3, false);
        for (DataType type : List.of(DataType.FLOAT, DataType.DOUBLE)) {
            Matrix target = Kernels.forType(type).row(new double[] {8, -2});
            Descent descent = ridge.descend(target.scaled(0), target, new Descent.Step(1, 0));
            descent.advance(descent.point(), new double[1], new boolean[1]);
            assertThat(descent.codes().toDoubles()).containsExactly(2, -0.5);
        }
    }

    @Test
    void aWideProductHasTheBitsOfItsNarrowParts() {
        Kernels kernels = Kernels.forType(DataType.FLOAT);
        Matrix rows = matrix(kernels, 1, 25, 701);
        Matrix filters = matrix(kernels, 2, 603, 701);
        Matrix parts = IntStream.range(0, 9)
                .mapToObj(part -> rows.timesTransposed(filters.rowRange(67 * part, 67 * (part + 1))))
                .reduce(Matrix::beside)
                .orElseThrow();
        assertThat(rows.timesTransposed(filters).toDoubles()).containsExactly(parts.toDoubles());
    }
}
