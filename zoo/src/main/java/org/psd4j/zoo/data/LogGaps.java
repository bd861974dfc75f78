package org.psd4j.zoo.data;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Warns where a log's clock jumps, goes back or stands still. The clock is the first id column of times or numbers that
 * changes in most rows. A column of dates and the column of times after it count as one.
 */
final class LogGaps {
    /** Loggers jitter and drop single rows, so only a step this many times the usual one is a gap. */
    static final double GAP = 5;

    static final double DAY = 86_400;
    private static final Pattern TIME_NAME =
            Pattern.compile("(?i)(.*[_ .-])?(date|time|datetime|timestamp)([_ (\\[].*)?");
    private static final Pattern LIKE_A_TIME = Pattern.compile("\\d:\\d\\d|^\\d{1,4}([-/.])\\d\\d?\\1\\d{2,4}$");

    private final Path file;
    private final Samples log;
    private final Request request;
    /** Step i leads from the row {@code from[i]} to the next row of its run, {@code to[i]}. */
    private final int[] from;

    private final int[] to;
    /** Why columns that seem to hold times could not be read. */
    private final List<String> doubts = new ArrayList<>();

    /** A column and its steps, which are NaN beside an empty cell. */
    private record Clock(String name, List<String> cells, double[] steps) {
        double usualStep() {
            double[] moves = Arrays.stream(steps)
                    .filter(step -> Math.abs(step) > 0)
                    .sorted()
                    .toArray();
            return moves.length == 0 ? 0 : moves[(moves.length - 1) / 2];
        }

        boolean mostlyMoves() {
            return 2 * Arrays.stream(steps).filter(step -> Math.abs(step) > 0).count() >= steps.length - 1;
        }
    }

    private LogGaps(Path file, Samples log, List<int[]> runs, Request request) {
        this.file = file;
        this.log = log;
        this.request = request;
        from = runs.stream()
                .flatMapToInt(run -> Arrays.stream(run).limit(Math.max(0, run.length - 1)))
                .toArray();
        to = runs.stream().flatMapToInt(run -> Arrays.stream(run).skip(1)).toArray();
    }

    /** Checks each run, which lists the rows of one group in the file's order, and gives the request any warnings. */
    static void check(Path file, Samples log, List<int[]> runs, Request request) {
        LogGaps gaps = new LogGaps(file, log, runs, request);
        if (gaps.to.length > 0) {
            gaps.check();
        }
    }

    private void check() {
        List<Clock> clocks = new ArrayList<>();
        for (int column = 0; column < log.idNames().size() && clocks.stream().noneMatch(Clock::mostlyMoves); column++) {
            String name = log.idNames().get(column);
            List<String> cells = cells(column);
            if (column + 1 < log.idNames().size() && isDateAndTime(first(cells), first(cells(column + 1)))) {
                List<String> dates = cells;
                List<String> times = cells(++column);
                cells = IntStream.range(0, log.size())
                        .mapToObj(row -> (dates.get(row) + " " + times.get(row)).strip())
                        .toList();
            }
            read(name, cells, clocks);
        }
        if (clocks.isEmpty() && doubts.isEmpty() && request.timeFormat() != null) {
            warn(noColumnFits(request));
        }
        doubts.stream().limit(1).forEach(this::warn);
        clocks.stream()
                .filter(Clock::mostlyMoves)
                .findFirst()
                .or(() -> clocks.stream().findFirst())
                .ifPresent(this::report);
    }

    static boolean isDateAndTime(String date, String time) {
        return !date.contains(":")
                && time.contains(":")
                && !TableTimes.fitting(date + " " + time, null).isEmpty();
    }

    private List<String> cells(int column) {
        return IntStream.range(0, log.size())
                .mapToObj(row -> log.id(row).get(column))
                .toList();
    }

    private static String first(List<String> cells) {
        return cells.stream()
                .filter(cell -> !TableNumbers.isMissing(cell))
                .findFirst()
                .orElse("");
    }

    /** Adds the column to the clocks if it is one, or to the doubts if it only seems to be. */
    private void read(String name, List<String> cells, List<Clock> clocks) {
        String first = first(cells);
        List<double[]> readings = new ArrayList<>();
        int unread = cells.indexOf(first);
        for (TableTimes way : TableTimes.fitting(first, request.timeFormat())) {
            double[] times = read(cells, way::seconds);
            if (times.length == cells.size()) {
                readings.add(steps(times, !way.hasDate(first)));
            } else {
                unread = Math.max(unread, times.length);
            }
        }
        boolean namedAsTime = TIME_NAME.matcher(name).matches();
        if (readings.stream().anyMatch(steps -> !Arrays.equals(steps, readings.get(0)))) {
            doubts.add(ambiguous(first, name));
        } else if (!readings.isEmpty()) {
            clocks.add(new Clock(name, cells, readings.get(0)));
        } else if (TableNumbers.isNumber(first)) {
            double[] numbers = read(cells, TableNumbers::valueOf);
            Clock clock =
                    new Clock(name, cells, numbers.length == cells.size() ? steps(numbers, false) : new double[0]);
            if (numbers.length < cells.size() && namedAsTime) {
                doubts.add(notUnderstood(cells.get(numbers.length), name, request));
            } else if (request.timeFormat() == null && clock.mostlyMoves() && (namedAsTime || rises(clock))) {
                clocks.add(clock);
            }
        } else if (unread >= 0 && seemsATime(name, first)) {
            doubts.add(notUnderstood(cells.get(unread), name, request));
        }
    }

    /** Numbers that fall may be a countdown, and numbers in no order are no clock either. */
    private static boolean rises(Clock clock) {
        return clock.usualStep() > 0
                && 4 * Arrays.stream(clock.steps()).filter(step -> step < 0).count() <= clock.steps().length;
    }

    static boolean seemsATime(String name, String cell) {
        return TIME_NAME.matcher(name).matches() || LIKE_A_TIME.matcher(cell).find();
    }

    static String notUnderstood(String cell, String name, Request request) {
        return ("the time \"%s\" in \"%s\" %s, so gaps may go unnoticed."
                        + " Correct it, or give its pattern with `timeFormat(...)`.")
                .formatted(
                        TableNumbers.abbreviated(cell),
                        name,
                        request.timeFormat() == null ? "was not understood" : "does not fit " + request.timeFormat());
    }

    static String ambiguous(String cell, String name) {
        return ("the dates in \"%s\", such as %s, could have the day or the month first, so gaps may go unnoticed."
                        + " Say which with `timeFormat(...)` and a pattern such as dd/MM/yyyy HH:mm:ss.")
                .formatted(name, cell);
    }

    static String noColumnFits(Request request) {
        return "no id column has times in the format %s. Name the column of times in `idColumns(...)`."
                .formatted(request.timeFormat());
    }

    /** Returns the cells' values up to the first that cannot be read. An empty cell gives NaN. */
    private static double[] read(List<String> cells, ToDoubleFunction<String> parser) {
        double[] values = new double[cells.size()];
        for (int row = 0; row < values.length; row++) {
            boolean missing = TableNumbers.isMissing(cells.get(row));
            values[row] = missing ? Double.NaN : parser.applyAsDouble(cells.get(row));
            if (!missing && Double.isNaN(values[row])) {
                return Arrays.copyOf(values, row);
            }
        }
        return values;
    }

    /** Times of day without a date start again at midnight, so each of their steps takes the shorter way round. */
    private double[] steps(double[] times, boolean daily) {
        return IntStream.range(0, to.length)
                .mapToDouble(step -> times[to[step]] - times[from[step]])
                .map(step -> daily ? Math.IEEEremainder(step, DAY) : step)
                .toArray();
    }

    private void report(Clock clock) {
        double[] steps = clock.steps();
        double usual = clock.usualStep();
        if (usual < 0) {
            warn("\"%s\" runs backwards, and so do the windows. Put the oldest row first.".formatted(clock.name()));
            return;
        }
        report(
                clock,
                step -> steps[step] > GAP * usual,
                "there is a gap",
                "Windows run across gaps. To prevent that, split the log there into files in one folder.");
        report(
                clock,
                step -> steps[step] < 0,
                "the time goes back",
                "Rows are taken in the file's order, so sort them.");
        report(
                clock,
                step -> steps[step] == 0,
                "a time is repeated",
                "Remove repeated rows or, if they are of several machines, tell those apart with `groupColumn(...)`.");
    }

    private void report(Clock clock, IntPredicate isFaulty, String fault, String advice) {
        int[] found = IntStream.range(0, to.length).filter(isFaulty).toArray();
        if (found.length > 0) {
            warn("%s at row %d, where \"%s\" goes from %s to %s (%d in all). %s"
                    .formatted(
                            fault,
                            to[found[0]] + 1,
                            clock.name(),
                            clock.cells().get(from[found[0]]),
                            clock.cells().get(to[found[0]]),
                            found.length,
                            advice));
        }
    }

    private void warn(String message) {
        request.warnings().accept(file + ": " + message);
    }
}
