package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.Samples;

/** What the units stand for, as far as their strongest samples tell. */
final class UnitMeanings {

    private static final Pattern WORD = Pattern.compile("\\p{L}[\\p{L}\\p{M}'’]{2,}");
    private static final int WORDS_IN_A_NAME = 4;

    /** The words' usual shares, and the mean sample, come from at most this many samples. */
    private static final int MOST_COUNTED = 20_000;

    private final UnitActivity activity;
    private final PsdModel model;
    private final Samples data;
    private final Map<String, Long> usualCounts;
    private final int counted;
    private final @Nullable INDArray mean;

    UnitMeanings(UnitActivity activity, PsdModel model, Samples data) {
        this.activity = activity;
        this.model = model;
        this.data = data;
        int[] some = IntStream.range(0, Math.min(MOST_COUNTED, data.size()))
                .map(at -> (int) ((long) at * data.size() / Math.min(MOST_COUNTED, data.size())))
                .toArray();
        counted = some.length;
        usualCounts = counts(some);
        if (model.canReconstruct()) {
            INDArray sum = Nd4j.zeros(DataType.DOUBLE, 1, data.input().values());
            data.select(some).forEachBatch((batch, from) -> sum.addi(rows(batch).sum(true, 0)));
            mean = sum.divi(counted);
        } else {
            mean = null;
        }
    }

    /** The words that the unit's strongest samples use far more often than samples at large. Labels do not count. */
    List<String> words(int unit) {
        int[] rows = activity.leading(unit);
        ToDoubleFunction<Map.Entry<String, Long>> surprise = word -> word.getValue()
                * Math.log((double) word.getValue()
                        / rows.length
                        * counted
                        / (1 + usualCounts.getOrDefault(word.getKey(), 0L)));
        return counts(rows).entrySet().stream()
                .filter(word -> word.getValue() > 1 && surprise.applyAsDouble(word) > word.getValue())
                .sorted(Comparator.comparingDouble(surprise).reversed().thenComparing(Map.Entry::getKey))
                .limit(WORDS_IN_A_NAME)
                .map(Map.Entry::getKey)
                .toList();
    }

    /**
     * The mean cosine between the unit's strongest samples, less the mean sample. It is 0 unless the model is dense.
     */
    double coherence(int unit) {
        int[] shown = shown(activity, unit);
        if (mean == null || shown.length < UnitActivity.SHOWN) {
            return 0;
        }
        INDArray centred = rows(data.read(shown)).subRowVector(mean);
        double sum = centred.divColumnVector(centred.norm2(true, 1).add(Double.MIN_NORMAL))
                .sum(0)
                .norm2Number()
                .doubleValue();
        return (sum * sum - shown.length) / (shown.length * (shown.length - 1));
    }

    /**
     * The mean share of a unit's strongest samples that have their commonest label, over units whose samples all have
     * one.
     */
    static OptionalDouble purity(UnitActivity activity, Samples data) {
        return IntStream.range(0, activity.units())
                .mapToObj(unit -> Arrays.stream(shown(activity, unit))
                        .mapToObj(data::label)
                        .filter(label -> !label.isEmpty())
                        .toList())
                .filter(labels -> labels.size() == UnitActivity.SHOWN)
                .mapToDouble(labels -> labels.stream()
                                .mapToInt(label -> Collections.frequency(labels, label))
                                .max()
                                .orElseThrow()
                        / (double) labels.size())
                .average();
    }

    private static int[] shown(UnitActivity activity, int unit) {
        return Arrays.stream(activity.leading(unit)).limit(UnitActivity.SHOWN).toArray();
    }

    private INDArray rows(INDArray raw) {
        return model.preprocessing().apply(raw).reshape('c', raw.size(0), -1).castTo(DataType.DOUBLE);
    }

    /** In how many of these samples' ids each word occurs. */
    private Map<String, Long> counts(int[] rows) {
        return Arrays.stream(rows)
                .boxed()
                .flatMap(row -> WORD.matcher(String.join(" ", data.id(row)).toLowerCase(Locale.ROOT))
                        .results()
                        .map(MatchResult::group)
                        .distinct())
                .collect(Collectors.groupingBy(word -> word, Collectors.counting()));
    }
}
