package org.psd4j.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.examples.internal.PairedGap;
import org.psd4j.zoo.data.Samples;

/** The parts of the quickstart's first task. CI runs the whole of it, and checks the gap. */
class FewLabelsTest {
    @Test
    void theSheetIsCutIntoWholeDigitsWithTheirLabels() throws IOException {
        Samples digits = BundledData.digits();
        assertThat(digits.size()).isEqualTo(5000);
        assertThat(digits.classNames()).hasSize(10);
        assertThat(inkAtTheCentre(digits, "0")).as("a zero is hollow").isLessThan(30);
        assertThat(inkAtTheCentre(digits, "1")).isGreaterThan(200);
    }

    private static double inkAtTheCentre(Samples digits, String label) {
        INDArray images = digits.filter(row -> digits.label(row).equals(label)).readAll();
        return images.get(NDArrayIndex.all(), NDArrayIndex.all(), NDArrayIndex.point(10), NDArrayIndex.point(10))
                .meanNumber()
                .doubleValue();
    }

    @Test
    void theStandardErrorCountsBothTheDrawsAndTheSamples() {
        PairedGap gap = new PairedGap(new int[] {0, 0, 0, 0});
        gap.add(new int[] {0, 0, 0, 1}, new int[] {1, 1, 0, 1});
        gap.add(new int[] {0, 0, 1, 0}, new int[] {1, 0, 0, 0});
        // The draws gain 50 and 0 points, and the samples 100, 50, -50 and 0.
        assertThat(gap.mean()).isEqualTo(25);
        assertThat(gap.standardError()).isCloseTo(Math.sqrt(1250.0 / 2 + 12500.0 / 3 / 4), within(1e-9));
    }
}
