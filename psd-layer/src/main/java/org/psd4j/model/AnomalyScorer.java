package org.psd4j.model;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.anomaly.NearestAtom;

/**
 * Scores samples with an anomaly model, raises alarms, and names the column to blame. It is immutable, and may be
 * called from many threads at once. The rate of false alarms holds only while healthy samples stay like those that set
 * the threshold: drift breaks it.
 *
 * <pre>{@code
 * AnomalyScorer scorer = AnomalyScorer.of(PsdModel.load(file));
 * AnomalyScorer.Result result = scorer.score(54, 46, 54, 46);
 * }</pre>
 */
public final class AnomalyScorer {
    private final PsdModel model;
    private final Calibration calibration;
    private final NearestAtom nearestAtom;
    private final List<String> names;
    /** The rows in a window, or 1 for a model of single rows. */
    private final int steps;

    /**
     * What the scorer makes of one sample.
     *
     * @param score the distance from the nearest healthy pattern, in whitened units
     * @param alarm whether the score is above the threshold
     * @param blame the column that best accounts for the score: its name, or its number from 1
     */
    public record Result(double score, boolean alarm, String blame) {}

    private AnomalyScorer(PsdModel model, Calibration calibration) {
        this.model = model;
        this.calibration = calibration;
        nearestAtom = model.anomalyNetwork().nearestAtom();
        int[] shape = model.preprocessing().shape();
        steps = model.input().steps();
        names = model.columns()
                .map(Columns::features)
                .orElseGet(() -> IntStream.rangeClosed(1, shape[0])
                        .mapToObj(Integer::toString)
                        .toList());
    }

    /**
     * Prepares to score.
     *
     * @return a scorer with the threshold that the model was saved with
     * @throws IllegalStateException unless the model {@link PsdModel#raisesAlarms}
     */
    public static AnomalyScorer of(PsdModel model) {
        return new AnomalyScorer(model, model.calibration());
    }

    /**
     * Says how many healthy samples a threshold needs.
     *
     * @return the fewest that can hold this rate
     * @throws IllegalArgumentException unless the rate is above 0 and below 1
     */
    public static long samplesNeeded(double falseAlarms) {
        return Calibration.samplesNeeded(falseAlarms);
    }

    /**
     * Moves the threshold.
     *
     * @return a scorer that raises alarms on this share of healthy samples
     * @throws IllegalArgumentException unless the rate is above 0 and below 1
     */
    public AnomalyScorer withFalseAlarms(double rate) {
        return new AnomalyScorer(model, new Calibration(rate, calibration.healthyScores()));
    }

    /**
     * Takes the threshold from other healthy samples, such as more recent ones. Training must not have seen them.
     *
     * @return a scorer with the same rate of false alarms
     * @throws IllegalArgumentException if a score is not finite
     */
    public AnomalyScorer calibratedOn(double[] healthyScores) {
        return new AnomalyScorer(model, Calibration.of(calibration.falseAlarms(), healthyScores));
    }

    /** {@return the model that scores} */
    public PsdModel model() {
        return model;
    }

    /** {@return the score above which a sample raises an alarm} */
    public double threshold() {
        return calibration.threshold();
    }

    /** {@return the share of healthy samples that was asked to raise an alarm} */
    public double falseAlarms() {
        return calibration.falseAlarms();
    }

    /** {@return a warning, if too few healthy samples set the threshold for it to hold the rate} */
    public Optional<String> warning() {
        return calibration.warning();
    }

    /**
     * Scores one sample.
     *
     * @param sample a row's features in the training table's order, or a window's values channel by channel
     * @return its score, alarm and blame
     * @throws IllegalArgumentException if the sample has another length, or holds infinity or unfilled NaN
     */
    public Result score(double... sample) {
        requireLength(sample, names.size() * steps, steps == 1 ? "" : " For one row at a time, use newLog().");
        return score(Nd4j.createFromArray(new double[][] {sample})).get(0);
    }

    /**
     * Scores a batch.
     *
     * @param raw [samples, shape...] or [samples, width], in the units of the training data
     * @return each sample's score, alarm and blame
     * @throws IllegalArgumentException if the samples have another shape, or hold infinity or unfilled NaN
     */
    public List<Result> score(INDArray raw) {
        return nearestAtom.examine(model.input(raw.castTo(DataType.DOUBLE)).toDoubleMatrix()).stream()
                .map(found -> new Result(found.score(), found.score() > threshold(), names.get(found.channel())))
                .toList();
    }

    /** {@return an empty log, to be fed one machine's rows in order; after a gap in them, start another} */
    public Log newLog() {
        return new Log();
    }

    private static void requireLength(double[] values, int length, String advice) {
        if (values.length != length) {
            throw new IllegalArgumentException(
                    "The model expects %d values, but got %d.%s".formatted(length, values.length, advice));
        }
    }

    /** The latest rows of a running log. Calls from several threads take turns. */
    public final class Log {
        private final double[] window = new double[names.size() * steps];
        private int rows;

        private Log() {}

        /**
         * Adds a row, and scores the window that ends with it.
         *
         * @param row the features, in the training table's order
         * @return the result, or nothing until there are enough rows for a window
         * @throws IllegalArgumentException if the row has another length, or holds infinity or unfilled NaN; the log is
         *     then as it was
         */
        public synchronized Optional<Result> next(double... row) {
            requireLength(row, names.size(), "");
            boolean fills = model.preprocessing().fillValues().isPresent();
            for (int channel = 0; channel < row.length; channel++) {
                if (Double.isInfinite(row[channel]) || (Double.isNaN(row[channel]) && !fills)) {
                    throw new IllegalArgumentException(
                            "The value of column %s is %s.".formatted(names.get(channel), row[channel]));
                }
            }
            for (int channel = 0; channel < row.length; channel++) {
                System.arraycopy(window, channel * steps + 1, window, channel * steps, steps - 1);
                window[(channel + 1) * steps - 1] = row[channel];
            }
            rows = Math.min(steps, rows + 1);
            return rows < steps ? Optional.empty() : Optional.of(score(window));
        }
    }
}
