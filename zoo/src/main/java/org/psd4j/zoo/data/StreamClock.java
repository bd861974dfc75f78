package org.psd4j.zoo.data;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/**
 * Follows the times of a stream's rows, and warns of the faults that {@link LogGaps} finds in a file. It cannot look
 * ahead, so the first row chooses the column, and the usual step is the median of each group's latest steps.
 */
final class StreamClock {
    private static final int STEPS_KEPT = 31;

    private final List<String> names;
    private final Request request;
    private final Map<String, Past> groups = new HashMap<>();
    private final Set<String> reported = new HashSet<>();
    /** The time is in the ids from this place up to {@link #end}: one column, or a date and a time of day. */
    private int start;

    private int end;
    private boolean daily;
    /** The ways of reading a time that have fitted every row so far. */
    private List<ToDoubleFunction<String>> ways = List.of();

    private record Past(String cell, Deque<Double> steps) {}

    StreamClock(List<String> idNames, Request request) {
        names = idNames;
        this.request = request;
    }

    void check(String place, List<String> ids, String group) {
        if (ways.isEmpty()) {
            findColumn(place, ids);
        }
        String cell = String.join(" ", ids.subList(start, end)).strip();
        List<ToDoubleFunction<String>> fitting = ways.stream()
                .filter(way -> !Double.isNaN(way.applyAsDouble(cell)))
                .toList();
        if (fitting.isEmpty()) {
            if (!TableNumbers.isMissing(cell)) {
                warnOnce(place, "unread", LogGaps.notUnderstood(cell, names.get(start), request));
            }
            return;
        }
        ways = fitting;
        Past past = groups.get(group);
        groups.put(group, new Past(cell, past == null ? new ArrayDeque<>() : past.steps()));
        if (past != null) {
            checkStep(place, past, cell);
        }
    }

    private void findColumn(String place, List<String> ids) {
        for (int column = 0; column < ids.size() && ways.isEmpty(); column++) {
            int after = column + 1 < ids.size() && LogGaps.isDateAndTime(ids.get(column), ids.get(column + 1))
                    ? column + 2
                    : column + 1;
            String cell = String.join(" ", ids.subList(column, after));
            List<TableTimes> times = TableTimes.fitting(cell, request.timeFormat());
            if (!times.isEmpty()) {
                ways = times.stream()
                        .<ToDoubleFunction<String>>map(way -> way::seconds)
                        .toList();
                daily = !times.get(0).hasDate(cell);
            } else if (!LogGaps.seemsATime(names.get(column), cell)) {
                continue;
            } else if (request.timeFormat() == null && TableNumbers.isNumber(cell)) {
                ways = List.of(TableNumbers::valueOf);
            }
            start = column;
            end = after;
        }
        if (end == 0 && request.timeFormat() != null) {
            warnOnce(place, "unread", LogGaps.noColumnFits(request));
        }
    }

    private void checkStep(String place, Past past, String cell) {
        double elapsed = agreed(way -> way.applyAsDouble(cell) - way.applyAsDouble(past.cell()));
        double step = daily ? Math.IEEEremainder(elapsed, LogGaps.DAY) : elapsed;
        String change = "\"%s\" goes from %s to %s.".formatted(names.get(start), past.cell(), cell);
        if (Double.isNaN(step)) {
            warnOnce(place, "ambiguous", LogGaps.ambiguous(cell, names.get(start)));
            return;
        }
        if (step <= 0) {
            String fault = step < 0 ? "the time goes back" : "a time is repeated";
            warnOnce(place, fault, fault + ", for the first time: " + change);
            return;
        }
        Double[] usual = past.steps().stream().sorted().toArray(Double[]::new);
        past.steps().addLast(step);
        if (past.steps().size() > STEPS_KEPT) {
            past.steps().removeFirst();
        }
        if (usual.length > 0 && step > LogGaps.GAP * usual[(usual.length - 1) / 2]) {
            request.warnings().accept(place + ": there is a gap, where " + change);
        }
    }

    /** Returns the value that every way of reading gives, or NaN if they differ. */
    private double agreed(ToDoubleFunction<ToDoubleFunction<String>> value) {
        double[] values = ways.stream().mapToDouble(value).distinct().toArray();
        return values.length == 1 ? values[0] : Double.NaN;
    }

    /** A fault of these kinds may be in every row of a stream that never ends. */
    private void warnOnce(String place, String kind, String message) {
        if (reported.add(kind)) {
            request.warnings().accept(place + ": " + message);
        }
    }
}
