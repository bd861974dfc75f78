package org.psd4j.zoo.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.LinearClassifier;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;

class SignalTrainingTest {
    @TempDir
    Path folder;

    @Test
    void aSavedModelClassifiesSeriesOfUnequalLengthsAndRefusesTooShortOnes() throws IOException {
        StringBuilder text = new StringBuilder("@classLabel true slow fast\n@data\n");
        for (int row = 0; row < 12; row++) {
            for (int step = 0; step < 20 + row; step++) {
                text.append(step == 0 ? "" : ",").append(Math.sin(row + step * (0.4 + row % 2)));
            }
            text.append(row % 2 == 0 ? ":slow\n" : ":fast\n");
        }
        try (Samples series = new DataReader().open(Files.writeString(folder.resolve("waves.ts"), text))) {
            new Training().epochs(3).run(series).model().save(folder.resolve("model.zip"));
            PsdModel model = PsdModel.load(folder.resolve("model.zip"));
            assertThat(model.predict(series.read(11, 0, 3))).containsExactly("fast", "slow", "fast");
            assertThatThrownBy(() -> model.predict(Nd4j.ones(1, 1, 4)))
                    .hasMessageContaining("shorter than the filters");
        }
    }

    /** The class of a stretch says nothing of its noise, so only windows that overlap could give it away. */
    @Test
    void overlappingWindowsOfNoiseCrossValidateAtChance() throws IOException {
        Random random = new Random(1);
        StringBuilder log = new StringBuilder("value,state\n");
        for (int row = 0; row < 1000; row++) {
            log.append(random.nextGaussian()).append(row / 40 % 2 == 0 ? ",a\n" : ",b\n");
        }
        DataReader reader = new DataReader().labelColumn("state").window(32).hop(2);
        try (Samples windows = reader.open(Files.writeString(folder.resolve("log.csv"), log))) {
            Training training =
                    new Training().epochs(1).adjust(model -> model.units(16)).classifier(LinearClassifier.ridge());
            assertThat(training.run(windows).validation().orElseThrow().accuracy())
                    .isLessThan(65);
        }
    }
}
