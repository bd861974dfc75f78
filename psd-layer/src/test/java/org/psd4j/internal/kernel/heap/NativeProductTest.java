package org.psd4j.internal.kernel.heap;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.bytedeco.javacpp.PointerScope;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.nativeblas.NativeOps;
import org.nd4j.nativeblas.NativeOpsHolder;
import org.psd4j.PsdKernels;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.SparseMatrix;
import org.psd4j.internal.kernel.Support;
import org.psd4j.internal.kernel.Variable;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.spi.NativeProducts;
import org.psd4j.spi.NativeProducts.Kernel;
import org.psd4j.spi.NativeProducts.Shape;

/** psd-onednn runs these, since psd-layer has no native library of its own. */
@EnabledIfSystemProperty(named = "psd4j.products", matches = "native")
class NativeProductTest {

    private static final Kernels KERNELS = Kernels.forType(DataType.FLOAT);
    private static final int UNITS = 1100;
    private static final int INPUTS = 270;

    @Test
    void theLibraryIsFoundAndLeavesNd4jItsThreads() {
        NativeOps nd4j = NativeOpsHolder.getInstance().getDeviceNativeOps();
        int before = nd4j.ompGetMaxThreads();
        nd4j.setOmpNumThreads(3);
        try {
            NativeKernels.exactBits(NativeLibrary.offer(0), new NativeProducts.Shape(19, 32, false));
            assertThat(nd4j.ompGetMaxThreads()).isEqualTo(3);
        } finally {
            nd4j.setOmpNumThreads(before);
        }
        assertThat(PsdKernels.products()).isEqualTo("onednn");
    }

    @Test
    void aLibraryThatGivesOtherSumsIsNotUsed() {
        NativeProducts wrong = new NativeProducts() {
            @Override
            public String name() {
                return "wrong";
            }

            @Override
            public Kernel kernel(Shape shape) {
                return NativeLibrary.offer(0).kernel(new Shape(shape.depth() - 1, shape.width(), shape.bytes()));
            }
        };
        assertThat(NativeKernels.exactBits(wrong, new NativeProducts.Shape(1001, 32, false)))
                .isZero();
    }

    @Test
    void aKernelOutlivesThePointerScopeThatItWasMadeIn() {
        Matrix rows = gaussian(1, 9001, 77);
        Matrix weights = gaussian(2, 48, 77);
        double[] inside;
        try (PointerScope ignored = new PointerScope()) {
            inside = rows.timesTransposed(weights).toDoubles();
        }
        assertThat(rows.timesTransposed(weights).toDoubles()).isEqualTo(inside);
    }

    /** Single rows are always multiplied in Java. The batch is long enough for the packed weights to be kept. */
    @ParameterizedTest
    @CsvSource({"17, 5", "81, 64", "130, 150", "300, 290"})
    void aRowHasTheSameBitsAloneAsInABatchAndAfterTheWeightsChange(int inputs, int units) {
        Matrix rows = gaussian(1, 9001, inputs);
        Variable weights = gaussian(2, units, inputs).variable();
        for (int seed = 3; seed <= 4; seed++) {
            Matrix whole = rows.timesTransposed(weights.value());
            for (int row : new int[] {0, 23, 24, 8500, 9000}) {
                assertThat(whole.rowRange(row, row + 1).toDoubles())
                        .isEqualTo(rows.rowRange(row, row + 1)
                                .timesTransposed(weights.value())
                                .toDoubles());
            }
            weights.set(gaussian(seed, units, inputs));
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 1, false", "1e-9, 1e7, true", "1e9, 1e-4, false", "1e-20, 1, true", "1, 1e15, true"})
    void aScreenGivesTheUnitsAndSumsOfTheFloatProduct(double sampleScale, double filterScale, boolean signed) {
        SplittableRandom random = new SplittableRandom(1);
        double[] x = gaussian(1, 1100, INPUTS).toDoubles();
        x[3] = 1e4; // one value swamps the rest of its row
        Arrays.fill(x, INPUTS, 2 * INPUTS, 0);
        Arrays.fill(x, 2 * INPUTS, 3 * INPUTS, 1);
        double[] w = gaussian(2, UNITS, INPUTS).toDoubles();
        System.arraycopy(w, 0, w, 100 * INPUTS, 100 * INPUTS); // these units tie with the first hundred
        Arrays.fill(w, 300 * INPUTS, 301 * INPUTS, 0);
        w[301 * INPUTS] = 40;
        Matrix samples = KERNELS.matrix(x, 1100, INPUTS).scaled(sampleScale);
        Matrix filters = KERNELS.matrix(w, UNITS, INPUTS).scaled(filterScale);
        Matrix bias = KERNELS.row(
                Vectors.generate(UNITS, unit -> unit < 200 ? 0 : sampleScale * filterScale * random.nextDouble(-5, 5)));
        Matrix gain = KERNELS.row(
                Vectors.generate(UNITS, unit -> unit < 200 ? 1 : unit % 50 == 0 ? 0 : random.nextDouble(-1, 1.2)));

        Support taken = Support.empty(samples.rows(), UNITS);
        Matrix sums = samples.timesTransposed(filters);
        for (int count : new int[] {1, 8, 3}) {
            SparseMatrix screened = KERNELS.sparse().strongest(samples, filters, bias, gain, signed, taken, count);
            taken = KERNELS.sparse().largest(sums, bias, gain, signed, taken, count);
            assertThat(screened.support().indices()).isEqualTo(taken.indices());
            assertThat(screened.values().toDoubles())
                    .isEqualTo(KERNELS.sparse().pick(sums, taken).toDoubles());
        }
    }

    @Test
    void aScreenSettlesOrdinaryRowsAndLeavesThoseThatItCannotBound() {
        double[] x = gaussian(1, 1100, INPUTS).toDoubles();
        x[7 * INPUTS] = 1e30;
        Matrix ones = KERNELS.filled(1, 4 * UNITS, 1);
        Screen screen = Screen.of((HeapMatrix) gaussian(2, 4 * UNITS, INPUTS), ones, ones, false, 1100, 2);
        SparseMatrix codes = new SparseMatrix(Support.empty(1100, 4 * UNITS).widened(2), new HeapMatrix(1100, 2));
        assertThat(screen.fill((HeapMatrix) KERNELS.matrix(x, 1100, INPUTS), codes, 2))
                .containsExactly(7);
    }

    private static Matrix gaussian(int seed, int rows, int columns) {
        SplittableRandom random = new SplittableRandom(seed);
        return KERNELS.matrix(Vectors.generate(rows * columns, any -> random.nextGaussian()), rows, columns);
    }
}
