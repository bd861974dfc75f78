package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.psd4j.model.AlarmRule;
import org.psd4j.model.PsdModel;

class ContinueJobTest {

    @TempDir
    Path folder;

    @Test
    void featuresGoOnFromWhereTheyWereAndAStaleClassifierIsRefittedOrDropped() throws IOException {
        Path table = Psd.sensorTable(folder.resolve("table.csv"), 200);
        Path first = folder.resolve("first.zip");
        Path next = folder.resolve("next.zip");
        Psd.succeed(
                "train",
                table,
                "--label-column",
                "state",
                "--id-columns",
                "window,site",
                "--epochs",
                20,
                "--out",
                first);
        Psd refitted = Psd.succeed(
                "train", table, "--continue", first, "--epochs", 1, "--learning-rate", 1e-3, "--out", next, "--json");
        assertThat(refitted.number("classes")).isEqualTo(2);
        double moved = PsdModel.load(next)
                .coder()
                .dictionary()
                .sub(PsdModel.load(first).coder().dictionary())
                .amaxNumber()
                .doubleValue();
        assertThat(moved).isStrictlyBetween(0.0, 0.02);

        Path unlabelled = Files.writeString(
                folder.resolve("new.csv"), Files.readString(table).replaceAll("idle|=busy", ""));
        assertThat(Psd.succeed("train", unlabelled, "--continue", first, "--epochs", 1, "--out", next)
                        .err())
                .contains("classifier is dropped", "--from");
        assertThat(PsdModel.load(next).classNames()).isEmpty();
        assertThat(Psd.call("train", table, "--continue", first, "--units", 8, "--out", next)
                        .err())
                .contains("--units cannot apply");
        assertThat(Psd.call("train", table, "--continue", first, "--from", first, "--out", next)
                        .err())
                .contains("--continue cannot apply");
    }

    @Test
    void aGraphLosesItsClassifierToo() throws IOException {
        Path data = CommandFixtures.writeData(folder);
        SmallPaths.save(data);
        Psd.succeed(
                "train",
                data.resolve("images"),
                "--from",
                data.resolve("graph.zip"),
                "--out",
                folder.resolve("first.zip"));
        Psd.succeed(
                "train",
                data.resolve("new"),
                "--continue",
                folder.resolve("first.zip"),
                "--epochs",
                1,
                "--batch-size",
                2048,
                "--out",
                folder.resolve("next.zip"));
        PsdModel next = PsdModel.load(folder.resolve("next.zip"));
        assertThat(next.classNames()).isEmpty();
        assertThat(next.network().numParams())
                .isEqualTo(PsdModel.load(data.resolve("graph.zip")).network().numParams());
    }

    @Test
    void anAnomalyModelKeepsItsRuleAndGetsANewThreshold() throws IOException {
        Path data = CommandFixtures.writeData(folder);
        Path first = folder.resolve("first.zip");
        Path next = folder.resolve("next.zip");
        Psd.succeed(
                "train",
                data.resolve("healthy.csv"),
                "--arch=anomaly",
                "--window=3",
                "--smooth=2",
                "--id-columns=time",
                "--ignore-columns=note",
                "--out",
                first);
        Psd.succeed("train", data.resolve("states.csv"), "--continue", first, "--out", next);
        AlarmRule rule = PsdModel.load(next).alarmRule().orElseThrow();
        assertThat(rule.smooth()).isEqualTo(2);
        assertThat(rule.threshold())
                .isNotEqualTo(PsdModel.load(first).alarmRule().orElseThrow().threshold());
        assertThat(alarms(next, data.resolve("states.csv"))).isLessThan(alarms(first, data.resolve("states.csv")) / 2);
    }

    private static double alarms(Path model, Path log) throws IOException {
        return Psd.succeed("score", model, log, "--json").number("alarms");
    }
}
