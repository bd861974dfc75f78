package org.psd4j.zoo.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.psd4j.model.AlarmRule;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;

class HealthySplitTest {
    @Test
    void aLogsLatestRowsAreTrainedOnAndNoneOfThemIsHeldOut(@TempDir Path folder) throws IOException {
        Path log = Files.write(
                folder.resolve("log.csv"),
                IntStream.rangeClosed(0, 400)
                        .mapToObj(row -> row == 0 ? "a,b" : row + "," + row)
                        .toList());
        try (Samples windows = new DataReader().window(10).open(log)) {
            HealthySplit split = HealthySplit.of(windows, AlarmRule.of(0.01), 1);

            assertThat(split.heldOut().readAll().maxNumber().intValue()).isEqualTo(108);
            assertThat(split.training().readAll().minNumber().intValue()).isEqualTo(109);
            assertThat(split.training().readAll().maxNumber().intValue()).isEqualTo(400);
        }
    }
}
