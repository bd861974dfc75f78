package org.psd4j.zoo.job;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.AlarmRule;
import org.psd4j.model.Input;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Pictures;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.data.TableStream;

/**
 * Does what {@code psd score} and {@code psd evaluate} do, for tables, logs and images. It starts with the model's
 * own threshold and settings.
 *
 * <pre>{@code
 * Report report = new Scoring(model).smooth(10).follow(1000).incidents(incidentsCsv).write(log, csv);
 * }</pre>
 */
public final class Scoring {

    /** Drift is suspected when this many times the asked share of samples raise an alarm. */
    private static final int TOO_MANY = 5;

    private static final int LEAST_TO_FOLLOW = 200;

    private final PsdModel model;
    private final Score score;
    private final boolean images;
    private AlarmRule rule;
    private @Nullable Writer incidentsOut;
    private @Nullable Path maps;
    private @Nullable Path plot;
    private Consumer<String> warnings = warning -> {};
    private boolean rateGiven;

    /**
     * Starts from a model.
     *
     * @throws IllegalStateException if the model can score neither rows nor images
     */
    public Scoring(PsdModel model) {
        this.model = model;
        score = Score.of(model);
        images = score instanceof ImageScore;
        rule = model.alarmRule().orElse(AlarmRule.of(Choices.USUAL_FALSE_ALARMS));
    }

    /** {@return this, with the share of healthy samples that may raise an alarm} */
    public Scoring falseAlarms(double rate) {
        requireDetector("falseAlarms");
        rule = rule.falseAlarms(rate);
        rateGiven = true;
        return this;
    }

    /** {@return this, with the threshold taken from healthy samples that training has not seen} */
    public Scoring calibrate(Samples healthy) {
        requireDetector("calibrate");
        rule = rule.calibratedOn(score.scoresByLog(healthy));
        return this;
    }

    /** {@return this, with each score replaced by the mean of the last so many in its log} */
    public Scoring smooth(int scores) {
        requireLogs("smooth");
        rule = rule.smooth(scores);
        return this;
    }

    /** {@return this, with a threshold that follows the last so many scores of its log, or a fixed one for 0} */
    public Scoring follow(int scores) {
        requireLogs("follow");
        rule = rule.follow(scores);
        return this;
    }

    /** {@return this, listing each incident's start, end, peak and blamed columns there as CSV, once it is over} */
    public Scoring incidents(Writer out) {
        requireLogs("incidents");
        incidentsOut = out;
        return this;
    }

    /** {@return this, drawing a heat map of each image, named as its path or row with ".png" added} */
    public Scoring maps(Path folder) {
        require(images, "maps", "a convolutional model of images");
        maps = folder;
        return this;
    }

    /** {@return this, drawing the scores, the threshold and the incidents as PNG} */
    public Scoring plot(Path file) {
        requireDetector("plot");
        plot = file;
        return this;
    }

    /** {@return this, with a receiver for warnings, which are otherwise dropped} */
    public Scoring warnings(Consumer<String> receiver) {
        warnings = receiver;
        return this;
    }

    private void requireDetector(String setting) {
        require(model.raisesAlarms() || images, setting, "a model trained with --arch anomaly, or on images");
    }

    private void requireLogs(String setting) {
        require(model.raisesAlarms() && !images, setting, "a model trained with --arch anomaly on a table or log");
    }

    private static void require(boolean applies, String setting, String need) {
        if (!applies) {
            throw new IllegalArgumentException("`%s(...)` needs %s.".formatted(setting, need));
        }
    }

    /**
     * Writes a CSV row for each sample.
     *
     * @return the counts of samples, alarms and incidents, as values and in words
     * @throws IOException if the writer fails, or a picture cannot be saved
     */
    public Report write(Samples samples, Writer out) throws IOException {
        return write(samples, Results.csv(out));
    }

    /**
     * Writes the same rows to a file, whole or not at all: Parquet if its name ends so, and otherwise CSV.
     *
     * @return the summary
     * @throws IOException if a file cannot be written
     */
    public Report write(Samples samples, Path file) throws IOException {
        Report report = new Report();
        Results.toFile(file, out -> report.append(write(samples, out)));
        return report;
    }

    private Report write(Samples samples, Results.Destination out) throws IOException {
        begin();
        List<Outcome> outcomes = new ArrayList<>();
        Tally tally = new Tally();
        rows(out, samples.idNames(), samples.input(), (ids, finding, outcome) -> {
                    tally.add(ids, finding, outcome);
                    if (plot != null) {
                        outcomes.add(outcome);
                    }
                    if (maps != null && finding instanceof ImageScore.Place place) {
                        place.draw(rule.threshold(), maps, ids.get(0));
                    }
                })
                .write(score, samples);
        Report report = report(tally);
        if (maps != null) {
            report.value("maps", maps.toString());
        }
        if (plot != null) {
            Pictures.save(
                    ScoreChart.draw(
                            outcomes.stream()
                                    .mapToDouble(outcome -> outcome.verdict().score())
                                    .toArray(),
                            outcomes.stream()
                                    .mapToDouble(outcome -> outcome.verdict().threshold())
                                    .toArray(),
                            outcomes.stream()
                                    .mapToInt(outcome -> images ? 0 : outcome.incident())
                                    .toArray()),
                    plot);
            report.value("plot", plot.toString());
        }
        return report;
    }

    /**
     * Answers each row of a stream as it arrives, in constant memory. A bad row gets a warning in place of a result.
     *
     * @return the counts, once the stream has ended
     * @throws IOException if the stream or the writer fails
     */
    public Report write(TableStream stream, Writer out) throws IOException {
        require(plot == null, "plot", "a file, since a stream's scores are not kept");
        begin();
        Tally tally = new Tally();
        Input input = model.input().with(stream.reading());
        new RowFeed(
                        score.reading(input.reading().missing()),
                        input,
                        rows(Results.csv(out), stream.idNames(), input, tally::add))
                .run(stream, warnings);
        return report(tally);
    }

    /**
     * Compares the scores and alarms with the samples' labels. A sample without one still moves the smoothed score
     * and the threshold, and counts in no figure.
     *
     * @param healthyLabel the one label that is no fault, as {@link Detection#healthyLabel} finds it
     * @return the figures, under the keys of {@code psd evaluate --json}
     */
    public Report evaluate(Samples labelled, String healthyLabel) {
        require(plot == null && maps == null && incidentsOut == null, "evaluate", "no outputs; use write for those");
        begin();
        double[] scores = score.scores(labelled);
        int[] logs = labelled.runs();
        Incidents incidents = new Incidents(rule);
        List<Outcome> outcomes = IntStream.range(0, scores.length)
                .mapToObj(row -> incidents.next(logs[row], List.of(), scores[row], ""))
                .toList();
        Report report = new Evaluation(labelled, outcomes, healthyLabel).report(rule, warnings);
        if (report.values().get("falseAlarms") instanceof Double share) {
            suggestFollowing(share, scores.length);
        }
        return report;
    }

    private boolean hasThreshold() {
        return Double.isFinite(rule.threshold());
    }

    /**
     * Checks that the settings go together, as writing and evaluating do first.
     *
     * @throws IllegalArgumentException if one needs a threshold, and there is none
     */
    public void check() {
        require(hasThreshold() || !rateGiven, "falseAlarms", "healthy samples from `calibrate(...)` for this model");
        require(hasThreshold() || plot == null, "plot", "a threshold from `calibrate(...)` for this model");
    }

    private void begin() {
        check();
        if (hasThreshold()) {
            rule.warning().ifPresent(warnings);
        }
        if (images && !model.raisesAlarms()) {
            warnings.accept("This model's score is its error in pixels, which healthy edges also raise."
                    + " To find defects, train on healthy images with --arch anomaly.");
        }
    }

    private ScoreRows rows(Results.Destination out, List<String> idNames, Input input, ScoreRows.Listener listener)
            throws IOException {
        Incidents incidents = new Incidents(rule);
        if (incidentsOut != null) {
            incidents.listTo(
                    incidentsOut,
                    idNames,
                    name -> name.equals("file") || name.equals(input.reading().group()));
        }
        return new ScoreRows(out, idNames, score, incidents, listener);
    }

    private Report report(Tally tally) {
        Report report = new Report().value("samples", tally.samples);
        if (images) {
            report.value("greatestScore", tally.greatestScore);
        } else if (model.usualRange().isPresent()) {
            report.value("flagged", tally.flagged);
        }
        if (!hasThreshold()) {
            return images
                    ? report.text(
                            "The highest of %d scores is %.4g, for %s."
                                    + " For alarms, give healthy images with --calibrate.",
                            tally.samples, tally.greatestScore, tally.worst)
                    : model.usualRange().isEmpty()
                            ? report.text("This model does not record its training range, so no sample is flagged.")
                            : report.text(
                                    "%d of %d samples lie outside the range of the training data.",
                                    tally.flagged, tally.samples);
        }
        if (tally.blamedOnFilled > 0) {
            warnings.accept(("%d alarms blame a column in which a blank cell was filled with the mean."
                            + " With `missing(Missing.IGNORE)`, blank cells do not count.")
                    .formatted(tally.blamedOnFilled));
        }
        suggestFollowing((double) tally.alarms / tally.samples, tally.samples);
        report.value("alarms", tally.alarms)
                .value("threshold", rule.threshold())
                .text(
                        "%d of %d samples raise an alarm, with a score above %.4g%s."
                                + " The threshold aims at %.3g%% of healthy"
                                + " samples; drift breaks that rate, and --calibrate renews it.",
                        tally.alarms,
                        tally.samples,
                        rule.threshold(),
                        rule.follow() > 0 ? " at least" : "",
                        100 * rule.falseAlarms());
        return images ? report : report.value("incidents", tally.incidents).text("Incidents: %d.", tally.incidents);
    }

    private void suggestFollowing(double share, long samples) {
        if (!images && rule.follow() == 0 && samples >= LEAST_TO_FOLLOW && share > TOO_MANY * rule.falseAlarms()) {
            warnings.accept("Far more samples raise an alarm than were asked for. If this is a log that drifts,"
                    + " `follow(1000)` lets the threshold follow it,"
                    + " at the price that a lasting fault becomes normal.");
        }
    }

    /** Counts outcomes without keeping them. */
    private static final class Tally {
        long samples;
        long flagged;
        long alarms;
        long blamedOnFilled;
        int incidents;
        double greatestScore = Double.NEGATIVE_INFINITY;
        String worst = "";

        void add(List<String> ids, Score.Finding finding, Outcome outcome) {
            samples++;
            flagged += finding.flagged() ? 1 : 0;
            alarms += outcome.alarm() ? 1 : 0;
            blamedOnFilled += outcome.alarm() && finding.blamesFilledCell() ? 1 : 0;
            incidents = Math.max(incidents, outcome.incident());
            if (finding.score() > greatestScore) {
                greatestScore = finding.score();
                worst = ids.get(0);
            }
        }
    }
}
