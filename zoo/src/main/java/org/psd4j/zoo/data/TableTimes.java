package org.psd4j.zoo.data;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One way to write a time. A column may fit several, as 01/02/2024 does, so the caller compares their readings. */
record TableTimes(DateTimeFormatter format) {
    /** No country writes the month first with dots. The empty pattern is for a time of day alone. */
    private static final List<String> DATES = List.of(
            "uuuu-M-d",
            "uuuu/M/d",
            "uuuu.M.d",
            "d.M.[uuuu][uu]",
            "d/M/[uuuu][uu]",
            "M/d/[uuuu][uu]",
            "d-M-[uuuu][uu]",
            "M-d-[uuuu][uu]",
            "uu-M-d",
            "d-MMM-[uuuu][uu]",
            "[EEEE][EEE][,][ ]d[.] [MMMM][MMM][,] uuuu",
            "[EEEE][EEE][,][ ][MMMM][MMM] d[,] uuuu",
            "");

    private static final List<TableTimes> USUAL = Stream.concat(
                    DATES.stream().flatMap(date -> Stream.of(withTime(date, "H", ""), withTime(date, "h", "[ ]a"))),
                    Stream.of(builder("")
                            .appendValue(ChronoField.YEAR, 4)
                            .appendPattern("MMdd[['T'][ ][_]HHmm[ss]][XX]")))
            .map(builder -> new TableTimes(builder.toFormatter(Locale.US)))
            .toList();

    /** Recent versions of Java and of browsers put a narrow no-break space before AM and PM. */
    private static final Pattern SPACES = Pattern.compile("\\h+");

    /** Returns the ways that fit a cell: the user's pattern if there is one, and otherwise any of the usual ones. */
    static List<TableTimes> fitting(String cell, @Nullable String pattern) {
        return (pattern == null ? USUAL : List.of(of(pattern)))
                .stream().filter(way -> !Double.isNaN(way.seconds(cell))).toList();
    }

    private static TableTimes of(String pattern) {
        try {
            return new TableTimes(builder(pattern).toFormatter(Locale.US));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "`timeFormat(...)` needs a pattern such as dd/MM/yyyy HH:mm:ss, but got \"%s\". %s."
                            .formatted(pattern, e.getMessage()),
                    e);
        }
    }

    private static DateTimeFormatterBuilder builder(String pattern) {
        return new DateTimeFormatterBuilder().parseCaseInsensitive().appendPattern(pattern);
    }

    private static DateTimeFormatterBuilder withTime(String date, String hour, String halfOfDay) {
        return builder(date)
                .optionalStart()
                .appendPattern("['T'][,][ ]" + hour + ":mm[:ss]")
                .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
                .appendPattern("[,SSS]" + halfOfDay + "[ ][XXX][X][O][z]['['VV']']");
    }

    /** Returns the seconds since 1970, or since midnight for a time of day alone, or NaN if the cell does not fit. */
    double seconds(String cell) {
        try {
            TemporalAccessor parsed = parse(cell);
            LocalDate date = parsed.query(TemporalQueries.localDate());
            LocalTime time = parsed.query(TemporalQueries.localTime());
            // A pattern can match and still give no time, as hh:mm does without AM or PM.
            if ((time == null && (date == null || parsed.isSupported(ChronoField.HOUR_OF_AMPM)))
                    || (date == null && parsed.isSupported(ChronoField.DAY_OF_MONTH))) {
                return Double.NaN;
            }
            ZoneId zone = Objects.requireNonNullElse(
                    parsed.query(TemporalQueries.offset()),
                    Objects.requireNonNullElse(parsed.query(TemporalQueries.zone()), ZoneOffset.UTC));
            ZonedDateTime moment = ZonedDateTime.of(
                    Objects.requireNonNullElse(date, LocalDate.EPOCH),
                    Objects.requireNonNullElse(time, LocalTime.MIDNIGHT),
                    zone);
            return (double) moment.toEpochSecond() + moment.getNano() / 1e9;
        } catch (DateTimeException notATime) {
            return Double.NaN;
        }
    }

    /** Whether a cell that fits has a date, and so does not start again at midnight. */
    boolean hasDate(String cell) {
        return parse(cell).query(TemporalQueries.localDate()) != null;
    }

    private TemporalAccessor parse(String cell) {
        return format.parse(SPACES.matcher(cell).replaceAll(" "));
    }
}
