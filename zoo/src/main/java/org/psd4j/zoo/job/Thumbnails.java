package org.psd4j.zoo.job;

import java.awt.Color;
import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Base64;
import java.util.function.DoubleBinaryOperator;
import javax.imageio.ImageIO;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;
import org.apache.commons.lang3.math.NumberUtils;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Pictures of one image or its parts. Its least value is black, and its greatest white. */
final class Thumbnails {
    private static final int LONGEST_SIDE = 64;
    /** Beyond this many values a JPEG is the smaller, in spite of its tables. */
    private static final int MOST_PNG_VALUES = 1024;

    private static final int OUTSIDE = 128;
    /** Short of 1, so that a defect shows through its mark. */
    private static final double MOST_RED = 0.7;

    private final float[] pixels;
    private final int channels;
    private final int height;
    private final int width;
    private final double least;
    private final double range;

    /** Takes an image of [1, channels, height, width]. Three channels are RGB, and any other number are averaged. */
    Thumbnails(INDArray image) {
        INDArray shown = image.size(1) == 3 || image.size(1) == 1 ? image : image.mean(true, 1);
        pixels = shown.dup('c').data().asFloat();
        channels = (int) shown.size(1);
        height = (int) shown.size(2);
        width = (int) shown.size(3);
        least = NumberUtils.min(pixels);
        range = Math.max(Float.MIN_NORMAL, NumberUtils.max(pixels) - least);
    }

    String whole() throws IOException {
        return whole(LONGEST_SIDE);
    }

    String whole(int longestSide) throws IOException {
        return of(new Rectangle(width, height), longestSide);
    }

    /**
     * Returns the whole image in grey, reddened where the heat is above 0, and fully from 1.
     *
     * @param heat of a place, given as fractions of the width and the height
     */
    BufferedImage withHeat(DoubleBinaryOperator heat) {
        BufferedImage picture = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                double grey = 0;
                for (int channel = 0; channel < channels; channel++) {
                    grey += level(channel, y, x) / channels;
                }
                double value = heat.applyAsDouble((x + 0.5) / width, (y + 0.5) / height);
                double red = value > 0 ? MOST_RED * Math.min(1, value) : 0;
                int rest = (int) (grey * (1 - red));
                picture.setRGB(x, y, new Color(rest + (int) (255 * red), rest, rest).getRGB());
            }
        }
        return picture;
    }

    /** Returns a small picture of a patch, as a data URI. */
    String of(Rectangle patch) throws IOException {
        return of(patch, LONGEST_SIDE);
    }

    private String of(Rectangle patch, int longestSide) throws IOException {
        int shrink = (Math.max(patch.width, patch.height) + longestSide - 1) / longestSide;
        BufferedImage picture = new BufferedImage(
                Math.max(1, patch.width / shrink),
                Math.max(1, patch.height / shrink),
                channels == 3 ? BufferedImage.TYPE_INT_RGB : BufferedImage.TYPE_BYTE_GRAY);
        for (int channel = 0; channel < channels; channel++) {
            for (int y = 0; y < picture.getHeight(); y++) {
                for (int x = 0; x < picture.getWidth(); x++) {
                    double sum = 0;
                    for (int at = 0; at < shrink * shrink; at++) {
                        sum += level(channel, patch.y + y * shrink + at / shrink, patch.x + x * shrink + at % shrink);
                    }
                    picture.getRaster().setSample(x, y, channel, (int) Math.round(sum / shrink / shrink));
                }
            }
        }
        String format = channels * picture.getWidth() * picture.getHeight() > MOST_PNG_VALUES ? "jpeg" : "png";
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ImageOutputStream out = new MemoryCacheImageOutputStream(bytes)) {
            ImageIO.write(picture, format, out);
        }
        return "data:image/" + format + ";base64," + Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    private double level(int channel, int y, int x) {
        return y < 0 || y >= height || x < 0 || x >= width
                ? OUTSIDE
                : 255 * (pixels[(channel * height + y) * width + x] - least) / range;
    }
}
