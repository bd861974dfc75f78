package org.psd4j.zoo.data;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32;
import javax.imageio.ImageIO;
import javax.imageio.ImageTypeSpecifier;
import org.bytedeco.opencv.global.opencv_imgcodecs;
import org.bytedeco.opencv.opencv_core.Mat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The files are written byte by byte from each format's specification, and the right pixels worked out from it. */
class ImageFormatsTest {
    private static final int WIDTH = 256;
    private static final int HEIGHT = 257;
    private static final int BITS = 258;
    private static final int COMPRESSION = 259;
    private static final int PHOTOMETRIC = 262;
    private static final int STRIP_OFFSET = 273;
    private static final int ORIENTATION = 274;
    private static final int SAMPLES = 277;
    private static final int STRIP_BYTES = 279;
    private static final int EXTRA = 338;
    private static final int FORMAT = 339;

    @ParameterizedTest
    @CsvSource({
        "1, 2, 1 2 3 4 5 6", "2, 2, 3 2 1 6 5 4", "3, 2, 6 5 4 3 2 1", "4, 2, 4 5 6 1 2 3",
        "5, 3, 1 4 2 5 3 6", "6, 3, 4 1 5 2 6 3", "7, 3, 6 3 5 2 4 1", "8, 3, 3 6 2 5 1 4"
    })
    void pngWebpAndTiffAreTurnedUpright(int orientation, int height, String upright) throws IOException {
        byte[] exif = tiff(false, Map.of(ORIENTATION, orientation), new byte[0]);
        byte[] levels = {1, 2, 3, 4, 5, 6};
        BufferedImage image = new BufferedImage(3, 2, BufferedImage.TYPE_INT_ARGB);
        for (int i = 0; i < levels.length; i++) {
            image.setRGB(i % 3, i / 3, 0xFF000000 | 0x010101 * levels[i]);
        }
        byte[] png = png(image);
        byte[][] files = {
            withChunk(png, 33, "eXIf", exif), // before the pixels
            withChunk(png, png.length - 12, "eXIf", exif), // after them
            webp(png, exif),
            webp(png, concat("Exif\0\0".getBytes(US_ASCII), exif)),
            tiff(false, Map.of(WIDTH, 3, HEIGHT, 2, ORIENTATION, orientation), levels)
        };
        for (byte[] file : files) {
            assertThat(ImagePipeline.grey().read(file).shape()).containsExactly(1, 1, height, 6 / height);
            assertPixels(ImagePipeline.grey(), file, upright);
        }
    }

    @Test
    void damagedExifDataLeavesTheImageAsItIs() throws IOException {
        assertPixels(ImagePipeline.grey(), withChunk(greyPng(8, 7, 9), 33, "eXIf", new byte[] {'M', 'M', 0}), "7 9");
    }

    @ParameterizedTest
    @CsvSource({"2, 1, 2, 255 170", "8, 7, 9, 255 9", "16, 514, 257, 255 1"})
    void aGreyPngsTransparentLevelIsWhite(int bits, int transparent, int other, String expected) throws IOException {
        byte[] png = greyPng(bits, transparent, other);
        byte[] level = ByteBuffer.allocate(2).putShort((short) transparent).array();
        assertPixels(ImagePipeline.grey(), withChunk(png, 33, "tRNS", level), expected);
    }

    @ParameterizedTest
    @CsvSource({"40, 00000000, 10 20 30", "108, 00000000, 10 20 30", "108, FF000000, 255 255 255"})
    void aBmpsFourthByteIsAlphaOnlyIfAMaskSaysSo(int header, String alphaMask, String expected) throws IOException {
        int start = 14 + Math.max(header, 52);
        ByteBuffer bmp = ByteBuffer.allocate(start + 4).order(LITTLE_ENDIAN);
        bmp.put("BM".getBytes(US_ASCII)).putInt(start + 4).putInt(0).putInt(start);
        bmp.putInt(header).putInt(1).putInt(1).putShort((short) 1).putShort((short) 32);
        bmp.putInt(3).putInt(4).position(54);
        bmp.putInt(0xFF0000).putInt(0xFF00).putInt(0xFF).putInt(Integer.parseUnsignedInt(alphaMask, 16));
        assertPixels(ImagePipeline.colour(), bmp.putInt(start, 0x000A141E).array(), expected);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 15, 255, 4095, 65_535})
    void aPnmsStatedMaximumIsWhite(int maximum) throws IOException {
        int fifth = maximum / 5;
        String expected = "0 " + 255.0 * fifth / maximum + " 255";
        ByteBuffer words = ByteBuffer.allocate(6).putShort(2, (short) fifth).putShort(4, (short) maximum);
        byte[] binary = maximum > 255 ? words.array() : new byte[] {0, (byte) fifth, (byte) maximum};
        byte[] text = ("0 " + fifth + " " + maximum + "\n").getBytes(US_ASCII);
        String grey = "\n# 8 by 8 once\n3 1\n" + maximum + "\n";
        String colour = " 1 1 " + maximum + "\n";
        assertPixels(ImagePipeline.grey(), concat(("P2" + grey).getBytes(US_ASCII), text), expected);
        assertPixels(ImagePipeline.grey(), concat(("P5" + grey).getBytes(US_ASCII), binary), expected);
        assertPixels(ImagePipeline.colour(), concat(("P3" + colour).getBytes(US_ASCII), text), expected);
        assertPixels(ImagePipeline.colour(), concat(("P6" + colour).getBytes(US_ASCII), binary), expected);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(textBlock = """
            # The pixel,        photometric, bits, format, extra, samples, RGB
            infrared,                     2,  8, 1, 0, 10 20 30 0,         10 20 30
            straight alpha,               2,  8, 1, 2, 10 20 30 51,        206 208 210
            premultiplied alpha,          2,  8, 1, 1, 10 20 30 51,        214 224 234
            undescribed alpha,            2,  8, 1,  , 10 20 30 51,        206 208 210
            infrared of 16 bits,          2, 16, 1, 0, 257 514 771 0,      1 2 3
            grey with alpha,              1,  8, 1, 2, 10 51,              206 206 206
            grey with alpha of 16 bits,   1, 16, 1, 2, 2570 13107,         206 206 206
            white is zero,                0, 16, 1,  , 257,                254 254 254
            white is zero with alpha,     0,  8, 1, 2, 245 51,             206 206 206
            signed bytes,                 2,  8, 2,  , -128 0 127,         0 128 255
            signed 16 bits,               2, 16, 2,  , -32768 -32511 32767, 0 1 255
            unsigned 32 bits,             2, 32, 1,  , 0 16843009 4294967295, 0 1 255
            floats beyond 0 and 1,        2, 32, 3,  , -1 0.2 2,           -255 51 510
            CMYK,                         5,  8, 1,  , 255 0 0 51,         0 204 204
            """)
    void aTiffsSamplesMeanWhatItsTagsSay(
            String name, int photometric, int bits, int format, Integer extra, String samples, String expected)
            throws IOException {
        double[] values = numbers(samples);
        ByteBuffer pixel = ByteBuffer.allocate(values.length * bits / 8);
        for (double value : values) {
            long stored = format == 3 ? Float.floatToIntBits((float) value) : (long) value;
            for (int shift = 0; shift < bits; shift += 8) {
                pixel.put((byte) (stored >> shift));
            }
        }
        Map<Integer, Integer> tags =
                new TreeMap<>(Map.of(PHOTOMETRIC, photometric, BITS, bits, FORMAT, format, SAMPLES, values.length));
        if (extra != null) {
            tags.put(EXTRA, extra);
        }
        assertPixels(ImagePipeline.colour(), tiff(false, tags, pixel.array()), expected);
        assertPixels(ImagePipeline.colour(), tiff(true, tags, pixel.array()), expected);
    }

    @Test
    void aSoundTiffThatCannotBeReadIsNotCalledDamaged() {
        assertRefused(tiff(false, Map.of(COMPRESSION, 50_000), new byte[1]), "Compression value: 50000");
        assertRefused(tiff(false, Map.of(PHOTOMETRIC, 2, SAMPLES, 4, BITS, 64, FORMAT, 3), new byte[32]), "64 bits");
    }

    @Test
    void anAnimatedWebpGivesItsFirstFrameInItsPlaceOnTheCanvas() throws IOException {
        INDArray image = ImagePipeline.colour().read(animation());
        assertThat(image.shape()).containsExactly(1, 3, 4, 4);
        float[] expected = new float[48];
        Arrays.fill(expected, 255);
        expected[16 + 10] = 0;
        expected[32 + 10] = 0;
        expected[11] = 204;
        expected[16 + 11] = 204;
        assertThat(image.data().asFloat()).containsExactly(expected, within(1e-3f));
    }

    @Test
    void everyHeadersSizeIsHeldToTheLimit() {
        byte[] animation = animation();
        Arrays.fill(animation, 24, 30, (byte) 1);
        assertRefused(animation, "65794x65794, over the limit");
        assertRefused("P5 20000 20000 255\n".getBytes(US_ASCII), "20000x20000, over the limit");
        assertRefused(tiff(true, Map.of(WIDTH, 20_000, HEIGHT, 20_000), new byte[1]), "20000x20000, over the limit");
        assertRefused(tiff(false, Map.of(WIDTH, 9000, HEIGHT, 9000, SAMPLES, 200), new byte[1]), "200 channels");
    }

    /** Four pixels square. The first frame is a red pixel at (2, 2) and a faint blue one, and the second all green. */
    private static byte[] animation() {
        return HexFormat.of()
                .parseHex("524946468600000057454250565038580a00000012000000030000030000414e494d06000000000000000000"
                        + "414e4d462a000000010000010000010000000000000000025650384c120000002f010000100f10f3bfff9f610e"
                        + "1519d1ff00414e4d4628000000000000000000030000030000000000005650384c0f0000002f03c0000007d0ff"
                        + "88fe0722a2ff0100");
    }

    private static void assertPixels(ImagePipeline pipeline, byte[] file, String expected) throws IOException {
        assertThat(pipeline.read(file).data().asDouble()).containsExactly(numbers(expected), within(1e-3));
    }

    private static void assertRefused(byte[] file, String cause) {
        assertThatThrownBy(() -> ImagePipeline.colour().read(file))
                .isInstanceOf(IOException.class)
                .hasMessageContaining(cause);
    }

    private static double[] numbers(String text) {
        return Arrays.stream(text.split(" ")).mapToDouble(Double::parseDouble).toArray();
    }

    /** A little-endian TIFF or BigTIFF of one strip. Unless the tags say otherwise, it is one grey byte. */
    private static byte[] tiff(boolean big, Map<Integer, Integer> changed, byte[] strip) {
        int start = 512;
        Map<Integer, Integer> tags = new TreeMap<>(
                Map.of(WIDTH, 1, HEIGHT, 1, BITS, 8, PHOTOMETRIC, 1, STRIP_OFFSET, start, STRIP_BYTES, strip.length));
        tags.putAll(changed);
        ByteBuffer file = ByteBuffer.allocate(start + strip.length).order(LITTLE_ENDIAN);
        file.put("II".getBytes(US_ASCII));
        if (big) {
            file.putShort((short) 43).putInt(8).putLong(16).putLong(tags.size());
        } else {
            file.putShort((short) 42).putInt(8).putShort((short) tags.size());
        }
        tags.forEach((tag, value) -> {
            file.putShort(tag.shortValue()).putShort((short) 3); // one 16-bit value
            if (big) {
                file.putLong(1).putLong(value);
            } else {
                file.putInt(1).putInt(value);
            }
        });
        return file.put(start, strip).array();
    }

    private static byte[] greyPng(int bits, int... levels) throws IOException {
        BufferedImage image = ImageTypeSpecifier.createGrayscale(
                        bits, bits == 16 ? DataBuffer.TYPE_USHORT : DataBuffer.TYPE_BYTE, false)
                .createBufferedImage(levels.length, 1);
        image.getRaster().setPixels(0, 0, levels.length, 1, levels);
        byte[] png = png(image);
        assertThat(new byte[] {png[24], png[25]})
                .as("bit depth and colour type")
                .containsExactly(bits, 0);
        return png;
    }

    private static byte[] png(BufferedImage image) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        ImageIO.write(image, "png", bytes);
        return bytes.toByteArray();
    }

    private static byte[] withChunk(byte[] png, int at, String name, byte[] data) {
        byte[] named = concat(name.getBytes(US_ASCII), data);
        CRC32 checksum = new CRC32();
        checksum.update(named);
        return ByteBuffer.allocate(png.length + named.length + 8)
                .put(png, 0, at)
                .putInt(data.length)
                .put(named)
                .putInt((int) checksum.getValue())
                .put(png, at, png.length - at)
                .array();
    }

    /** The PNG of 3×2 pixels as a lossless WebP in the extended layout, which has room for EXIF data. */
    private static byte[] webp(byte[] png, byte[] exif) {
        byte[] simple = new byte[256];
        opencv_imgcodecs.imencode(".webp", opencv_imgcodecs.imdecode(new Mat(png), 1), simple, new int[] {
            opencv_imgcodecs.IMWRITE_WEBP_QUALITY, 101
        });
        int length = ByteBuffer.wrap(simple).order(LITTLE_ENDIAN).getInt(4) - 4;
        ByteBuffer file = ByteBuffer.allocate(38 + length + exif.length).order(LITTLE_ENDIAN);
        file.put("RIFF".getBytes(US_ASCII)).putInt(file.capacity() - 8).put("WEBPVP8X".getBytes(US_ASCII));
        file.putInt(10).putInt(8).put(new byte[] {2, 0, 0, 1, 0, 0}).put(simple, 12, length);
        return file.put("EXIF".getBytes(US_ASCII)).putInt(exif.length).put(exif).array();
    }

    static byte[] concat(byte[] first, byte[] second) {
        return ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .array();
    }
}
