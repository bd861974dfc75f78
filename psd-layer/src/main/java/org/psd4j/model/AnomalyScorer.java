package org.psd4j.model;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.SpectrogramLayer;
import org.psd4j.internal.anomaly.NearestAtom;
import org.psd4j.internal.io.Json;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.model.Input.MissingPolicy;
import org.psd4j.spi.AtomicFile;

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
    /** A reading beyond this counts as this, so that normalising it cannot overflow. It still raises its alarm. */
    private static final double GREATEST_READING = 1e100;

    private final PsdModel model;
    private final AlarmRule rule;
    private final MissingPolicy missing;
    private final NearestAtom nearestAtom;
    private final List<String> names;
    /** The rows in a window, or 1 for a model of single rows. */
    private final int steps;

    /** The columns or, under a spectrogram, their bands. */
    private final List<String> blames;

    /**
     * What the scorer makes of one sample.
     *
     * @param score the distance from the nearest healthy pattern, in whitened units
     * @param alarm whether the score is above the threshold
     * @param blame the column that best accounts for the score: its name, or its number from 1; empty if every
     *     value is missing and ignored
     */
    public record Result(double score, boolean alarm, String blame) {}

    private AnomalyScorer(PsdModel model, AlarmRule rule, MissingPolicy missing) {
        if (model.input() instanceof Input.Image) {
            throw new IllegalStateException("This is a model of images. Score them with an ImageScorer.");
        }
        this.model = model;
        this.rule = rule;
        this.missing = missing;
        nearestAtom = model.anomalyNetwork().nearestAtom();
        steps = model.input().steps();
        names = model.columns()
                .map(Columns::features)
                .orElseGet(() -> IntStream.rangeClosed(1, model.input().features())
                        .mapToObj(Integer::toString)
                        .toList());
        blames = model.frontEnd().map(this::bandNames).orElse(names);
        if (missing == MissingPolicy.IGNORE && model.frontEnd().isPresent()) {
            throw new IllegalArgumentException(
                    "A spectrogram needs every value, so `missing(Missing.IGNORE)` cannot apply."
                            + " Use `missing(Missing.MEAN)`.");
        }
    }

    private List<String> bandNames(SpectrogramLayer layer) {
        double[] corners = layer.getCorners();
        int rate = model.input().reading().sampleRate();
        List<String> bands = IntStream.range(0, layer.bands())
                .mapToObj(band -> rate > 0
                        ? Math.round(rate * corners[band]) + "-" + Math.round(rate * corners[band + 2]) + " Hz"
                        : String.format(Locale.ROOT, "%.3f-%.3f cycles a step", corners[band], corners[band + 2]))
                .toList();
        return names.size() == 1
                ? bands
                : names.stream()
                        .flatMap(name -> bands.stream().map(band -> name + ": " + band))
                        .toList();
    }

    /**
     * Prepares to score.
     *
     * @return a scorer with the rule that the model was saved with
     * @throws IllegalStateException unless it is an anomaly model of rows or windows
     */
    public static AnomalyScorer of(PsdModel model) {
        AlarmRule rule = model.alarmRule()
                .orElseThrow(() -> new IllegalStateException(
                        "Alarms need a model that was trained with the anomaly architecture."));
        return new AnomalyScorer(model, rule, model.input().reading().missing());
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
        return with(rule.falseAlarms(rate));
    }

    /**
     * Takes the threshold from other healthy samples, such as more recent ones. Training must not have seen them.
     *
     * @return a scorer with the same rate of false alarms
     * @throws IllegalArgumentException if a score is not finite
     */
    public AnomalyScorer calibratedOn(double[] healthyScores) {
        return with(rule.calibratedOn(healthyScores));
    }

    /** {@return a scorer with another rule, such as {@code rule().smooth(10).follow(1000)}} */
    public AnomalyScorer with(AlarmRule other) {
        return new AnomalyScorer(model, other, missing);
    }

    /** {@return a scorer that treats NaN in this way, and not as the model was trained to} */
    public AnomalyScorer with(MissingPolicy policy) {
        return new AnomalyScorer(model, rule, policy);
    }

    /** {@return the rule by which a {@link Log} raises alarms} */
    public AlarmRule rule() {
        return rule;
    }

    /** {@return the model that scores} */
    public PsdModel model() {
        return model;
    }

    /** {@return what is done with a value that is NaN} */
    public MissingPolicy missing() {
        return missing;
    }

    /** {@return the names that blame can give, in the order of a row's values} */
    public List<String> columnNames() {
        return names;
    }

    /** {@return the score above which a sample on its own raises an alarm} */
    public double threshold() {
        return rule.threshold(1);
    }

    /** {@return the share of healthy samples that was asked to raise an alarm} */
    public double falseAlarms() {
        return rule.falseAlarms();
    }

    /** {@return a warning, if too few healthy samples set the threshold for it to hold the rate} */
    public Optional<String> warning() {
        return rule.warning();
    }

    /**
     * Scores one sample on its own. Only a {@link Log} smooths scores, and moves the threshold.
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
     * Scores each sample of a batch on its own.
     *
     * @param raw [samples, shape...] or [samples, width], in the units of the training data
     * @return each sample's score, alarm and blame
     * @throws IllegalArgumentException if the samples have another shape, or hold infinity or unfilled NaN
     */
    public List<Result> score(INDArray raw) {
        return nearestAtom.examine(normalized(raw)).stream()
                .map(found -> new Result(
                        found.score(),
                        found.score() > threshold(),
                        found.channel() < 0 ? "" : blames.get(found.channel())))
                .toList();
    }

    /** {@return the scores of {@link #score(INDArray)}, which come sooner without their blame} */
    public double[] scores(INDArray raw) {
        return nearestAtom.scores(normalized(raw));
    }

    /** Returns a flat row for each sample, with NaN for a value that is to be ignored. */
    private double[][] normalized(INDArray raw) {
        if (model.frontEnd().isPresent()) {
            return model.spectra(raw).toDoubleMatrix();
        }
        if (raw.rank() == 3 && model.input().hasTime() && raw.size(2) != steps) {
            throw new IllegalArgumentException(
                    "The model scores windows of %d rows, but got %d.".formatted(steps, raw.size(2)));
        }
        double[] readings = values(raw);
        double[] bounded =
                Vectors.map(readings, value -> Math.max(-GREATEST_READING, Math.min(GREATEST_READING, value)));
        double[] normalized =
                values(model.preprocessing().apply(Nd4j.createFromArray(bounded).reshape(raw.shape())));
        int width = names.size() * steps;
        for (int at = 0; at < readings.length; at++) {
            requireReading(readings[at], at % width / steps);
            if (Double.isNaN(readings[at]) && missing == MissingPolicy.IGNORE) {
                normalized[at] = Double.NaN;
            } else if (Double.isNaN(normalized[at])) {
                normalized[at] = 0; // A model without fill values has only its centring to give the mean.
            }
        }
        return IntStream.range(0, readings.length / width)
                .mapToObj(row -> Arrays.copyOfRange(normalized, row * width, (row + 1) * width))
                .toArray(double[][]::new);
    }

    private static double[] values(INDArray batch) {
        return batch.castTo(DataType.DOUBLE).dup('c').data().asDouble();
    }

    private void requireReading(double value, int column) {
        if (Double.isInfinite(value) || (Double.isNaN(value) && missing == MissingPolicy.REFUSE)) {
            throw new IllegalArgumentException("The value of column %s is %s.".formatted(names.get(column), value));
        }
    }

    /** {@return an empty log, to be fed one machine's rows in order; after a gap in them, start another} */
    public Log newLog() {
        return new Log(new double[names.size() * steps], 0, rule.newWatch());
    }

    /**
     * Reads what {@link Log#save} wrote.
     *
     * @return a log that goes on as the saved one would have
     * @throws IOException if the file cannot be read, or is of another model or another smoothing or following
     */
    public Log loadLog(Path file) throws IOException {
        SavedLog saved = Json.read(Files.readString(file), SavedLog.class, SavedLog.VERSION, file.toString());
        if (saved.model() != fingerprint() || saved.window().length != names.size() * steps) {
            throw new IOException(file + " is the state of another model's log.");
        }
        Watch.State watch = saved.watch();
        if (watch.recent().length != rule.smooth() || watch.followed().length != rule.follow()) {
            throw new IOException("%s was saved with smooth(%d) and follow(%d), but this scorer has %d and %d."
                    .formatted(file, watch.recent().length, watch.followed().length, rule.smooth(), rule.follow()));
        }
        return new Log(saved.window(), saved.rows(), new Watch(rule, watch));
    }

    /** Tells models apart by the healthy scores that they were saved with. */
    private int fingerprint() {
        return model.alarmRule().orElseThrow().saved().healthyScores().hashCode();
    }

    private record SavedLog(int formatVersion, int model, double[] window, int rows, Watch.State watch) {
        static final int VERSION = 1;
    }

    private static void requireLength(double[] values, int length, String advice) {
        if (values.length != length) {
            throw new IllegalArgumentException(
                    "The model expects %d values, but got %d.%s".formatted(length, values.length, advice));
        }
    }

    /**
     * One machine's running log, which scores each row by the scorer's {@link #rule} in constant memory. Calls from
     * several threads take turns.
     */
    public final class Log {
        private final double[] window;
        private final Watch watch;
        private int rows;
        private double threshold = rule.threshold();

        private Log(double[] window, int rows, Watch watch) {
            this.window = window;
            this.rows = rows;
            this.watch = watch;
        }

        /**
         * Adds a row, and scores the window that ends with it.
         *
         * @param row the features, in the training table's order
         * @return the result, with its score smoothed; or nothing until there are enough rows for a window
         * @throws IllegalArgumentException if the row has another length, or holds infinity or unfilled NaN; the log is
         *     then as it was
         */
        public synchronized Optional<Result> next(double... row) {
            requireLength(row, names.size(), "");
            IntStream.range(0, row.length).forEach(column -> requireReading(row[column], column));
            for (int column = 0; column < row.length; column++) {
                System.arraycopy(window, column * steps + 1, window, column * steps, steps - 1);
                window[(column + 1) * steps - 1] = row[column];
            }
            rows = Math.min(steps, rows + 1);
            if (rows < steps) {
                return Optional.empty();
            }
            Result alone = score(window);
            Watch.Verdict verdict = watch.next(alone.score(), alone.blame());
            threshold = verdict.threshold();
            return Optional.of(new Result(verdict.score(), verdict.alarm(), alone.blame()));
        }

        /** {@return the threshold that the last result of {@link #next} met, and before any the calibrated one} */
        public synchronized double threshold() {
            return threshold;
        }

        /** {@return the incident that is going on, whose start and end count this log's results from 1} */
        public synchronized Optional<Watch.Incident> incident() {
            return watch.incident();
        }

        /**
         * Writes all that the log remembers, whole or not at all, for {@link AnomalyScorer#loadLog}.
         *
         * @throws IOException if the file cannot be written
         */
        public synchronized void save(Path file) throws IOException {
            byte[] json = Json.write(new SavedLog(SavedLog.VERSION, fingerprint(), window, rows, watch.state()));
            AtomicFile.write(file, partial -> Files.write(partial, json));
        }
    }
}
