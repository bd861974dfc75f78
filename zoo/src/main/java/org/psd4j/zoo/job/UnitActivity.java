package org.psd4j.zoo.job;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.SparseCodes;
import org.psd4j.model.Inference;
import org.psd4j.model.PsdModel;
import org.psd4j.spi.Draws;
import org.psd4j.zoo.data.Samples;

/** How often each unit of a model's last PSD layer fires, and the samples on which it fires most strongly. */
final class UnitActivity {
    /** The strongest samples that are shown for each unit and sign. */
    static final int SHOWN = 8;

    /** More are kept, to name a unit by. */
    private static final int KEPT = 32;

    private static final int DRAWN = 4;

    /** Bounds a batch's codes, which for a convolutional layer are far larger than its images. */
    private static final int BATCH_CODE_VALUES = 1 << 21;

    /** A unit's value at one position of a sample's code maps; a dense layer has the one position 0. */
    record Hit(int row, int position, float value) {}

    private final int positions;
    private final long codeVectors;
    private final long[] fired;
    private final List<List<Hit>> positive;
    private final List<List<Hit>> negative;
    private final List<List<Hit>> drawn;
    private final SplittableRandom random = Draws.at(0);

    /** Makes one pass over the data, in memory that does not grow with it. */
    UnitActivity(PsdModel model, Samples data) {
        SparseCodes first = model.sparseCodes(data.read(0), Inference.PREDICTOR);
        positions = first.rows();
        codeVectors = (long) positions * data.size();
        fired = new long[first.units()];
        positive = emptyLists(first.units());
        negative = emptyLists(first.units());
        drawn = emptyLists(first.units());
        int step = Math.max(
                1, BATCH_CODE_VALUES / positions / model.coder().active().orElse(first.units()));
        data.forEachBatch((batch, from) -> {
            int size = (int) batch.size(0);
            for (int start = 0; start < size; start += step) {
                INDArray part = batch.get(NDArrayIndex.interval(start, Math.min(size, start + step)));
                add(model.sparseCodes(part, Inference.PREDICTOR), from + start);
            }
        });
    }

    int units() {
        return fired.length;
    }

    /** Returns the share of samples, or of their positions, at which the unit is not zero. */
    double frequency(int unit) {
        return (double) fired[unit] / (double) codeVectors;
    }

    /** Returns the strongest positive hits and then the strongest negative ones, each from a different sample. */
    List<Hit> strongest(int unit) {
        return Stream.concat(
                        positive.get(unit).stream().limit(SHOWN),
                        negative.get(unit).stream().limit(SHOWN))
                .toList();
    }

    /**
     * Returns the strongest samples of the sign that has the unit's largest value, which is what the unit is taken to
     * mean.
     */
    int[] leading(int unit) {
        List<Hit> plus = positive.get(unit);
        List<Hit> minus = negative.get(unit);
        boolean negated = plus.isEmpty()
                || (!minus.isEmpty() && -minus.get(0).value() > plus.get(0).value());
        return (negated ? minus : plus).stream().mapToInt(Hit::row).toArray();
    }

    /** Returns a few hits that were drawn evenly from all of the unit's. */
    List<Hit> drawn(int unit) {
        return drawn.get(unit);
    }

    private void add(SparseCodes codes, int firstRow) {
        for (int vector = 0; vector < codes.rows(); vector++) {
            int[] units = codes.indices(vector);
            float[] values = codes.values(vector);
            for (int i = 0; i < units.length; i++) {
                long place = random.nextLong(++fired[units[i]]);
                List<Hit> few = drawn.get(units[i]);
                if (place < DRAWN) {
                    if (few.size() == DRAWN) {
                        few.remove((int) place);
                    }
                    few.add(new Hit(firstRow + vector / positions, vector % positions, values[i]));
                }
                List<Hit> best = (values[i] > 0 ? positive : negative).get(units[i]);
                if (best.size() < KEPT
                        || Math.abs(values[i]) > Math.abs(best.get(KEPT - 1).value())) {
                    insert(best, new Hit(firstRow + vector / positions, vector % positions, values[i]));
                }
            }
        }
    }

    /** Keeps only each sample's best position, or one edge in one image would fill the list with its shifts. */
    private static void insert(List<Hit> best, Hit hit) {
        int place = 0;
        while (place < best.size() && Math.abs(best.get(place).value()) >= Math.abs(hit.value())) {
            if (best.get(place++).row() == hit.row()) {
                return;
            }
        }
        best.removeIf(weaker -> weaker.row() == hit.row());
        best.add(place, hit);
        if (best.size() > KEPT) {
            best.remove(KEPT);
        }
    }

    private static List<List<Hit>> emptyLists(int count) {
        return Stream.<List<Hit>>generate(ArrayList::new).limit(count).toList();
    }
}
