package org.psd4j.zoo.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.bytedeco.opencv.global.opencv_imgcodecs;
import org.bytedeco.opencv.opencv_core.Mat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.ndarray.INDArray;

class ImageTest {
    @TempDir
    Path folder;

    /** Red on the left, blue on the right, and one green pixel at the top left. */
    private static BufferedImage picture(int type) {
        BufferedImage image = new BufferedImage(8, 6, type);
        for (int pixel = 0; pixel < 48; pixel++) {
            image.setRGB(pixel % 8, pixel / 8, pixel == 0 ? 0xFF00FF00 : pixel % 8 < 4 ? 0xFFFF0000 : 0xFF0000FF);
        }
        return image;
    }

    private static byte[] encoded(BufferedImage image, String format) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        assertThat(ImageIO.write(image, format, bytes)).isTrue();
        return bytes.toByteArray();
    }

    private static float[] pixels(ImagePipeline pipeline, byte[] bytes) throws IOException {
        return pipeline.read(bytes).dup('c').data().asFloat();
    }

    @Test
    void everyLosslessFormatGivesTheSameRgbPixels() throws IOException {
        byte[] png = encoded(picture(BufferedImage.TYPE_INT_RGB), "png");
        INDArray image = ImagePipeline.colour().read(png);
        assertThat(image.shape()).containsExactly(1, 3, 6, 8);
        assertThat(List.of(image.getInt(0, 1, 0, 0), image.getInt(0, 0, 5, 0), image.getInt(0, 2, 5, 0)))
                .containsExactly(255, 255, 0);
        List<byte[]> others = new ArrayList<>(List.of(
                encoded(picture(BufferedImage.TYPE_INT_ARGB), "png"),
                encoded(picture(BufferedImage.TYPE_BYTE_INDEXED), "png")));
        for (String format : List.of("bmp", "gif", "tiff")) {
            others.add(encoded(picture(BufferedImage.TYPE_INT_RGB), format));
        }
        Path webp = folder.resolve("picture.webp");
        opencv_imgcodecs.imwrite(webp.toString(), opencv_imgcodecs.imdecode(new Mat(png), 1), new int[] {
            opencv_imgcodecs.IMWRITE_WEBP_QUALITY, 101
        });
        others.add(Files.readAllBytes(webp));
        for (byte[] other : others) {
            assertThat(pixels(ImagePipeline.colour(), other)).isEqualTo(pixels(ImagePipeline.colour(), png));
        }
    }

    @Test
    void sixteenBitsPgmAndTransparencyEndBetweenZeroAnd255() throws IOException {
        BufferedImage deep = new BufferedImage(2, 1, BufferedImage.TYPE_USHORT_GRAY);
        deep.getRaster().setSamples(0, 0, 2, 1, 0, new int[] {257, 65_535});
        assertThat(pixels(ImagePipeline.grey(), encoded(deep, "png")))
                .containsExactly(new float[] {1, 255}, within(1e-4f));
        assertThat(pixels(ImagePipeline.grey(), "P5 2 1 255\n\u0001A".getBytes(StandardCharsets.ISO_8859_1)))
                .containsExactly(1, 65);
        assertThat(pixels(ImagePipeline.colour(), encoded(new BufferedImage(1, 1, BufferedImage.TYPE_INT_ARGB), "png")))
                .containsExactly(255, 255, 255);
    }

    @Test
    void aJpegIsTurnedUprightByItsExifTag() throws IOException {
        byte[] jpeg = encoded(picture(BufferedImage.TYPE_INT_RGB), "jpeg");
        byte[] quarterTurn =
                HexFormat.of().parseHex("ffd8ffe100224578696600004d4d002a00000008000101120003000000010006000000000000");
        INDArray image = ImagePipeline.colour()
                .read(ImageFormatsTest.concat(quarterTurn, Arrays.copyOfRange(jpeg, 2, jpeg.length)));
        assertThat(image.shape()).containsExactly(1, 3, 8, 6);
        assertThat(image.getDouble(0, 0, 1, 2)).isGreaterThan(image.getDouble(0, 0, 6, 2) + 150);
    }

    @ParameterizedTest
    @ValueSource(strings = {"png", "jpeg", "bmp", "gif", "tiff"})
    void aTruncatedImageIsRefusedByName(String format) throws IOException {
        byte[] whole = encoded(picture(BufferedImage.TYPE_INT_RGB), format);
        Path file = Files.write(folder.resolve("cut." + format), Arrays.copyOf(whole, whole.length - 20));
        assertThatThrownBy(() -> ImagePipeline.colour().read(file))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll("cut." + format, "truncated");
    }

    @Test
    void aHugeHeaderIsRefusedBeforeDecoding() throws IOException {
        byte[] png = encoded(picture(BufferedImage.TYPE_INT_RGB), "png");
        ByteBuffer.wrap(png).putInt(16, 20_000).putInt(20, 20_000);
        assertThatThrownBy(() -> ImagePipeline.colour().read(png)).hasMessageContaining("20000x20000, over the limit");
    }

    @Test
    void thePapersPipelineCentresANormalisedImageOnZeros() throws IOException {
        byte[] png = encoded(picture(BufferedImage.TYPE_INT_RGB), "png");
        INDArray standard = ImagePipeline.grey().longestSide(151).standardize().read(png);
        assertThat(standard.shape()).containsExactly(1, 1, 113, 151);
        assertThat(standard.meanNumber().doubleValue()).isCloseTo(0, within(1e-4));
        assertThat(standard.stdNumber(false).doubleValue()).isCloseTo(1, within(1e-4));
        double[] rows =
                ImagePipeline.paper().read(png).reshape(143, 143).norm1(1).toDoubleVector();
        assertThat(IntStream.range(0, 143).filter(row -> rows[row] > 0).toArray())
                .containsExactly(IntStream.range(19, 124).toArray());
    }

    @Test
    void aFolderGivesClassesAndPassesOverLitter() throws IOException {
        byte[] png = encoded(picture(BufferedImage.TYPE_INT_RGB), "png");
        for (String name : List.of(
                "b/2.PNG",
                "a b/deep/1.png",
                "loose.png",
                "b/.hidden.png",
                "__MACOSX/b/x.png",
                "b/Thumbs.db",
                "b/notes.txt",
                "b/bad.jpg")) {
            Files.createDirectories(folder.resolve(name).getParent());
            Files.write(folder.resolve(name), name.contains("bad") ? new byte[9] : png);
        }
        assertThatThrownBy(() -> new DataReader().open(folder)).hasMessageContaining("bad.jpg");
        List<String> warnings = new ArrayList<>();
        Samples samples =
                new DataReader().skipUnreadable(true).warnings(warnings::add).open(folder);
        assertThat(warnings).singleElement().asString().contains("bad.jpg");
        assertThat(IntStream.range(0, samples.size()).mapToObj(row -> samples.id(row) + samples.label(row)))
                .containsExactly("[a b/deep/1.png]a b", "[b/2.PNG]b", "[loose.png]");
        assertThat(samples.shape()).containsExactly(3, 6, 8);
    }
}
