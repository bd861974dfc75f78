package org.psd4j.zoo.data;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.Normalization;
import org.psd4j.model.Preprocessing;

class SignalInputTest {
    private static final String LOG = "t,a,b,y\n1,1,10,p\n2,2,20,p\n3,3,30,q\n4,4,40,q\n5,5,50,r\n";
    private static final String HEADER = "# a note\n@problemName x\n@classLabel true up down\n@data\n";

    @TempDir
    Path folder;

    private final List<String> warnings = new ArrayList<>();

    private Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    private DataReader logs(int window) {
        return new DataReader()
                .idColumns(List.of("t"))
                .labelColumn("y")
                .window(window)
                .warnings(warnings::add);
    }

    private static double[] values(INDArray array) {
        return array.dup('c').data().asDouble();
    }

    private static void assertRefused(String cause, DataReader reader, Path file) {
        String message =
                assertThrows(IOException.class, () -> reader.open(file)).getMessage();
        assertTrue(message.contains(cause), message);
    }

    @Test
    void aWindowHasTheIdsAndLabelOfItsLastRow() throws IOException {
        try (Samples windows = logs(3).hop(2).open(write("log.csv", LOG))) {
            assertArrayEquals(new int[] {2, 3}, windows.shape());
            assertArrayEquals(new double[] {1, 2, 3, 10, 20, 30, 3, 4, 5, 30, 40, 50}, values(windows.readAll()));
            assertEquals(List.of("q", "r"), List.of(windows.label(0), windows.label(1)));
            assertEquals(List.of("5"), windows.id(1));
            assertTrue(windows.overlap(0, 1));
            assertEquals(
                    2,
                    Scaling.fit(Normalization.COLUMN, windows, warnings::add)
                            .hop()
                            .orElseThrow());
            try (Samples alike = new DataReader().like(windows).open(folder.resolve("log.csv"))) {
                assertEquals(windows.readAll(), alike.readAll());
            }
        }
    }

    @Test
    void windowsNeverSpanTwoFilesWhoseColumnsMatchByName() throws IOException {
        write("a.csv", LOG);
        write("b.csv", "b,a,t,y\n60,6,1,p\n70,7,2,p\n80,8,3,p\n90,9,4,q\n");
        try (Samples windows = logs(4).open(folder)) {
            assertEquals(3, windows.size());
            assertEquals(List.of("b.csv", "4"), windows.id(2));
            assertArrayEquals(
                    new double[] {6, 7, 8, 9, 60, 70, 80, 90, 1, 2, 3, 4, 10, 20, 30, 40}, values(windows.read(2, 0)));
            assertFalse(windows.overlap(1, 2));
        }
    }

    @Test
    void windowsNeverSpanTwoGroups() throws IOException {
        Path log = write("log.csv", "who,a\nx,1\nx,2\nx,3\ny,4\ny,5\n");
        try (Samples windows = new DataReader().window(2).groupColumn("who").open(log)) {
            assertArrayEquals(new double[] {1, 2, 2, 3, 4, 5}, values(windows.readAll()));
            assertArrayEquals(new long[] {0, 0, 1}, windows.groups().orElseThrow());
        }
    }

    @Test
    void aGapInTheClockIsNamedAndAShortLogRefused() throws IOException {
        Path log = write(
                "log.csv", LOG.replaceAll("\n(\\d),", "\n2024-01-01 10:00:0$1,").replace("00:05", "07:00"));
        logs(2).open(log).close();
        assertTrue(warnings.stream().anyMatch(warning -> warning.contains("gap at row 5")), warnings::toString);
        assertRefused("a window takes 6 rows", logs(6), log);
    }

    @Test
    void aLogWithItsNewestRowFirstIsNamed() throws IOException {
        logs(2).open(write("log.csv", "t,a,y\n2024-01-03T10:00,1,p\n2024-01-02T10:00,2,p\n2024-01-01T10:00,3,p\n"))
                .close();
        assertEquals(
                1,
                warnings.stream()
                        .filter(warning -> warning.contains("\"t\" runs backwards"))
                        .count());
    }

    @Test
    void eachLogOfAFolderCanBeAGroup() throws IOException {
        write("a.csv", LOG);
        write("b.csv", LOG);
        try (Samples windows = logs(4).groupColumn("file").open(folder)) {
            assertArrayEquals(new long[] {0, 0, 1, 1}, windows.groups().orElseThrow());
            assertEquals(List.of("b.csv", "5"), windows.id(3));
        }
        assertRefused("as logs with `window(...)`", new DataReader(), folder);
    }

    @Test
    void aNoBreakSpaceInAHeaderStillSeparatesItsWords() throws IOException {
        Path file = write("x.ts", HEADER.replace(' ', '\u00A0') + "1,2:up\n");
        try (Samples series = new DataReader().open(file)) {
            assertEquals("up", series.label(0));
        }
    }

    @Test
    void unequalSeriesArePaddedAndMeasuredWithoutTheirPadding() throws IOException {
        Path file = write("x.ts", "\uFEFF" + HEADER + "1,3,1,3:0,0,4,4:up\r\n1,3:0,4:down\r\n");
        try (Samples series = new DataReader().open(file)) {
            double nan = Double.NaN;
            assertEquals("down", series.label(1));
            assertArrayEquals(new double[] {1, 3, nan, nan, 0, 4, nan, nan}, values(series.read(1)));
            Preprocessing scaling = Scaling.fit(Normalization.COLUMN, series, warnings::add);
            assertArrayEquals(
                    new double[] {-1, 1, nan, nan, -1, 1, nan, nan}, values(scaling.apply(series.read(1))), 1e-6);
        }
    }

    @Test
    void aFaultySeriesIsRefusedByItsLine() throws IOException {
        DataReader reader = new DataReader();
        assertRefused("line 5 has ragged channels", reader, write("a.ts", HEADER + "1,2,3:1,2:up\n"));
        assertRefused("line 6 has 1 channels", reader, write("b.ts", HEADER + "1:1:up\n1:up\n"));
        assertRefused("line 5, channel 1, step 2: the value is missing", reader, write("c.ts", HEADER + "1,?,3:up\n"));
        assertRefused("not among the classes", reader, write("d.ts", HEADER + "1,2:1,2\n"));
        assertRefused("no series", reader, write("e.ts", HEADER));
    }

    @Test
    void anArrayIsSignalsOnlyWhenAsked() throws IOException {
        Path file = folder.resolve("x.npy");
        Nd4j.writeAsNumpy(Nd4j.ones(2, 3, 5), file.toFile());
        Path labels = write("labels.csv", "label,person\nup,7\ndown,8\n");
        try (Samples signals = new DataReader()
                        .signals(true)
                        .labels(labels)
                        .groupColumn("person")
                        .open(file);
                Samples images = new DataReader().open(file)) {
            assertArrayEquals(new int[] {3, 5}, signals.shape());
            assertArrayEquals(new long[] {0, 1}, signals.groups().orElseThrow());
            assertArrayEquals(new int[] {1, 3, 5}, images.shape());
        }
        assertRefused("Line 3 is blank", new DataReader().labels(write("gap.csv", "label\nup\n\ndown\n")), file);
    }
}
