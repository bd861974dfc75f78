package org.psd4j.zoo.job;

import java.io.IOException;
import java.io.Writer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.AlarmRule;
import org.psd4j.model.Watch;

/** Keeps a {@link Watch} on each log, numbers incidents across all of them, and lists each one when it is over. */
final class Incidents {

    private static final List<String> HEADINGS = List.of("incident", "start", "end", "peak", "alarms", "blame");

    private final AlarmRule rule;
    private final Map<Object, Watch> watches = new HashMap<>();
    private final Map<Object, Open> open = new LinkedHashMap<>();
    private @Nullable ResultCsv csv;
    private List<Integer> logIds = List.of();
    private int count;

    private record Open(int number, List<String> first, List<String> last, Watch.Incident incident) {}

    Incidents(AlarmRule rule) {
        this.rule = rule;
    }

    /**
     * Lists incidents as CSV from now on. The ids that name a log come first, and the others give the start and end.
     *
     * @param namesLog says whether an id column tells logs apart
     */
    void listTo(Writer out, List<String> idNames, Predicate<String> namesLog) throws IOException {
        logIds = IntStream.range(0, idNames.size())
                .filter(id -> namesLog.test(idNames.get(id)))
                .boxed()
                .toList();
        csv = new ResultCsv(out, logIds.stream().map(idNames::get).toList(), HEADINGS);
    }

    Outcome next(Object log, List<String> ids, double score, String blame) {
        Watch watch = watches.computeIfAbsent(log, key -> rule.newWatch());
        Watch.Verdict verdict = watch.next(score, blame);
        Open before = open.get(log);
        if (verdict.alarm()) {
            Watch.Incident incident = watch.incident().orElseThrow();
            Open now = before == null
                    ? new Open(++count, ids, ids, incident)
                    : new Open(before.number(), before.first(), ids, incident);
            open.put(log, now);
            return new Outcome(verdict, now.number());
        }
        if (before != null && watch.incident().isEmpty()) {
            open.remove(log);
            list(before);
        }
        return new Outcome(verdict, 0);
    }

    AlarmRule rule() {
        return rule;
    }

    /** Lists the incidents that were still going on when their logs ended. */
    void closeAll() {
        open.values().forEach(this::list);
        open.clear();
    }

    private void list(Open over) {
        if (csv != null) {
            Watch.Incident incident = over.incident();
            int alarms = incident.alarms().values().stream()
                    .mapToInt(Integer::intValue)
                    .sum();
            csv.write(
                    logIds.stream().map(over.first()::get).toList(),
                    List.of(
                            over.number(),
                            moment(over.first(), incident.start()),
                            moment(over.last(), incident.end()),
                            ResultCsv.number(incident.peak()),
                            alarms,
                            String.join("; ", incident.blamed())));
            csv.flush();
        }
    }

    private String moment(List<String> ids, long sample) {
        return logIds.size() == ids.size()
                ? Long.toString(sample + 1)
                : IntStream.range(0, ids.size())
                        .filter(id -> !logIds.contains(id))
                        .mapToObj(ids::get)
                        .collect(Collectors.joining(" "));
    }
}
