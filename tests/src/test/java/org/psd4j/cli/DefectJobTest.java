package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.psd4j.zoo.Pictures;

/** A woven texture, with a planted patch that has the weave's own contrast but runs the wrong way. */
class DefectJobTest {
    private static final int WIDTH = 40;
    private static final int HEIGHT = 32;
    private static final int DEFECT_X = 28;
    private static final int DEFECT_Y = 10;

    @TempDir
    static Path folder;

    private static Path model;
    private static Path fresh;

    @BeforeAll
    static void train() throws IOException {
        model = folder.resolve("model.zip");
        fresh = folder.resolve("fresh");
        weave("fresh/good", 4, false);
        weave("fresh/twisted", 4, true);
        Psd.succeed("train", weave("healthy", 12, false), "--units", 32, "--out", model);
    }

    private static Path weave(String name, int count, boolean twisted) throws IOException {
        Random random = new Random(name.hashCode());
        for (int i = 0; i < count; i++) {
            BufferedImage image = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB);
            double phase = 7 * random.nextDouble();
            for (int y = 0; y < HEIGHT; y++) {
                for (int x = 0; x < WIDTH; x++) {
                    boolean inside = twisted && Math.hypot(x - DEFECT_X, y - DEFECT_Y) < 4;
                    int grey = (int) (128 + 50 * Math.sin((inside ? y : x) + phase) + 3 * random.nextGaussian());
                    image.setRGB(x, y, new Color(grey, grey, grey).getRGB());
                }
            }
            Pictures.save(image, folder.resolve(name + "/" + i + ".png"));
        }
        return folder.resolve(name);
    }

    @Test
    void scoreRanksAndPlacesThePlantedDefects() throws IOException {
        Path maps = folder.resolve("maps");
        List<String> rows =
                Psd.succeed("score", model, fresh, "--maps", maps).out().lines().toList();
        assertThat(rows).hasSize(9).startsWith("path,score,x,y,error");
        double worstHealthy = rows.subList(1, 5).stream()
                .mapToDouble(row -> Double.parseDouble(row.split(",")[1]))
                .max()
                .orElseThrow();
        for (String row : rows.subList(5, 9)) {
            String[] cells = row.split(",", -1);
            assertThat(Double.parseDouble(cells[1])).isGreaterThan(2 * worstHealthy);
            assertThat(Double.parseDouble(cells[2]) * WIDTH).isCloseTo(DEFECT_X, within(4.0));
            assertThat(Double.parseDouble(cells[3]) * HEIGHT).isCloseTo(DEFECT_Y, within(4.0));
        }
        assertThat(redness(maps.resolve("twisted/0.png.png"), DEFECT_X, DEFECT_Y))
                .isGreaterThan(100);
        assertThat(redness(maps.resolve("twisted/0.png.png"), DEFECT_Y, DEFECT_X))
                .isZero();
        assertThat(redness(maps.resolve("good/0.png.png"), DEFECT_X, DEFECT_Y)).isZero();
    }

    private static int redness(Path map, int x, int y) throws IOException {
        Color colour = new Color(ImageIO.read(map.toFile()).getRGB(x, y));
        return colour.getRed() - colour.getGreen();
    }

    @Test
    void healthyImagesSetAThreshold() throws IOException {
        Path more = weave("more", 20, false);
        Psd scored = Psd.succeed("score", model, fresh.resolve("twisted"), "--calibrate", more);
        assertThat(scored.out()).startsWith("path,score,x,y,error,alarm");
        assertThat(scored.err()).contains("20 healthy samples are too few", "4 of 4 samples raise an alarm");

        Psd plain = Psd.succeed("evaluate", model, fresh, "--json");
        assertThat(plain.number("auroc")).isEqualTo(1);
        assertThat(plain.out()).doesNotContain("recall");
        Psd calibrated = Psd.succeed("evaluate", model, fresh, "--calibrate", more, "--false-alarms", 0.1, "--json");
        assertThat(calibrated.number("recall")).isEqualTo(1);
        assertThat(calibrated.number("falseAlarms")).isLessThan(0.5);
    }

    @Test
    void wrongCallsAreRefusedBeforeAnyMapIsWritten() {
        assertThat(Psd.call("score", model, fresh, "--maps", fresh.resolve("maps"))
                        .err())
                .contains("--maps needs a folder outside");
        assertThat(Psd.call("score", model, fresh, "--maps", model).err()).contains("is a file");
        assertThat(Psd.call("score", model, fresh, "--false-alarms", 0.1).err()).contains("--calibrate");
        assertThat(fresh.resolve("maps")).doesNotExist();
    }
}
