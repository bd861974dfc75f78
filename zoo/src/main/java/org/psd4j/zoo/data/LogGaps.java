package org.psd4j.zoo.data;

import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.TemporalAccessor;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds where a log's clock jumps. The clock is the first id column of numbers or ISO times that mostly rise. */
final class LogGaps {
    /** Loggers jitter and drop single rows, so only a step this many times the usual one is a gap. */
    private static final double GAP = 5;

    private LogGaps() {}

    /** Describes the gaps within the given runs of rows, each a start and an end, if there are any. */
    static Optional<String> find(Samples log, List<int[]> runs) {
        int[] rows = runs.stream()
                .flatMapToInt(run -> IntStream.range(run[0] + 1, run[1]))
                .toArray();
        for (int column = 0; rows.length > 0 && column < log.idNames().size(); column++) {
            int clock = column;
            if (Double.isNaN(time(log.id(0).get(clock)))) {
                continue;
            }
            double[] times = IntStream.range(0, log.size())
                    .mapToDouble(row -> time(log.id(row).get(clock)))
                    .toArray();
            double[] steps = Arrays.stream(rows)
                    .mapToDouble(row -> times[row] - times[row - 1])
                    .sorted()
                    .toArray();
            double usual = steps[(steps.length - 1) / 2];
            // A falling number may be a countdown, but a falling time is a log with its newest row first.
            if (usual < 0 && !TableNumbers.isNumber(log.id(0).get(clock))) {
                return Optional.of("\"%s\" runs backwards, and so do the windows. Put the oldest row first."
                        .formatted(log.idNames().get(clock)));
            }
            if (usual > 0) {
                int[] gaps = Arrays.stream(rows)
                        .filter(row -> times[row] < times[row - 1] || times[row] - times[row - 1] > GAP * usual)
                        .toArray();
                return Arrays.stream(gaps)
                        .mapToObj(row -> ("there is a gap at row %d, where \"%s\" goes from %s to %s (%d in all)."
                                        + " Windows run across gaps. To prevent that, split the log there into files"
                                        + " in one folder.")
                                .formatted(
                                        row + 1,
                                        log.idNames().get(clock),
                                        log.id(row - 1).get(clock),
                                        log.id(row).get(clock),
                                        gaps.length))
                        .findFirst();
            }
        }
        return Optional.empty();
    }

    /** Returns a number as it is, a time in seconds, and NaN for anything else. */
    private static double time(String cell) {
        try {
            if (TableNumbers.isNumber(cell)) {
                return Double.parseDouble(cell.replace(',', '.'));
            }
            TemporalAccessor parsed = DateTimeFormatter.ISO_DATE_TIME.parseBest(
                    cell.replace(' ', 'T'), OffsetDateTime::from, LocalDateTime::from);
            OffsetDateTime time = parsed instanceof LocalDateTime local
                    ? local.atOffset(ZoneOffset.UTC)
                    : OffsetDateTime.from(parsed);
            return (double) time.toEpochSecond() + time.getNano() / 1e9;
        } catch (NumberFormatException | DateTimeParseException notATime) {
            return Double.NaN;
        }
    }
}
