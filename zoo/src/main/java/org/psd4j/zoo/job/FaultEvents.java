package org.psd4j.zoo.job;

import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.DoubleStream;
import org.apache.commons.math3.stat.descriptive.rank.Median;

/**
 * How alarms serve a person who watches a log. A fault is a run of faulty samples in one log.
 *
 * @param found the number of faults during which an alarm is raised
 * @param falseIncidents the number of incidents with no alarm on a faulty sample
 * @param medianDelay the samples from the start of a found fault to its first alarm, or NaN if none is found
 */
record FaultEvents(int faults, int found, int falseIncidents, double medianDelay) {

    /** Takes the rows of the labelled samples, and each sample's log and outcome. */
    static FaultEvents of(int[] rows, int[] logs, List<Outcome> outcomes, IntPredicate faulty) {
        Map<Integer, Integer> faultAges = new HashMap<>();
        Set<Integer> logsInFoundFault = new HashSet<>();
        BitSet incidents = new BitSet();
        BitSet trueIncidents = new BitSet();
        DoubleStream.Builder delays = DoubleStream.builder();
        int faults = 0;
        for (int row : rows) {
            Outcome outcome = outcomes.get(row);
            incidents.set(outcome.incident());
            if (!faulty.test(row)) {
                faultAges.remove(logs[row]);
                logsInFoundFault.remove(logs[row]);
                continue;
            }
            int delay = faultAges.merge(logs[row], 1, Integer::sum) - 1;
            faults += delay == 0 ? 1 : 0;
            trueIncidents.set(outcome.incident());
            if (outcome.alarm() && logsInFoundFault.add(logs[row])) {
                delays.add(delay);
            }
        }
        incidents.andNot(trueIncidents);
        incidents.clear(0);
        double[] all = delays.build().toArray();
        return new FaultEvents(faults, all.length, incidents.cardinality(), new Median().evaluate(all));
    }
}
