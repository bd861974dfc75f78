package org.psd4j.zoo;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import javax.imageio.ImageIO;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.spi.AtomicFile;

/** Draws filters, patches or small images as tiles. */
public final class Pictures {
    private static final int LEAST_TILE_PIXELS = 36;
    private static final int GAP = 2;

    private Pictures() {}

    /**
     * Lays out tiles of [count, channels, height, width] in about a square. Zero is mid-grey, and each tile is scaled
     * to its own largest magnitude. Three channels are drawn as RGB; of any other number, each pixel's strongest is
     * shown.
     */
    public static BufferedImage tiles(INDArray tiles) {
        return tiles(tiles, (int) Math.ceil(Math.sqrt((double) tiles.size(0))));
    }

    /**
     * {@return a picture like that of {@link #tiles(INDArray)}, with rows of the given length}
     *
     * @throws IllegalArgumentException unless the tiles are [count, channels, height, width]
     */
    public static BufferedImage tiles(INDArray tiles, int columns) {
        if (tiles.rank() != 4) {
            throw new IllegalArgumentException(
                    "Tiles must be [count, channels, height, width], but got " + Arrays.toString(tiles.shape()) + ".");
        }
        int count = (int) tiles.size(0);
        int height = (int) tiles.size(2);
        int width = (int) tiles.size(3);
        int zoom = Math.max(1, LEAST_TILE_PIXELS / Math.max(height, width));
        BufferedImage picture = new BufferedImage(
                columns * (width * zoom + GAP) + GAP,
                (count + columns - 1) / columns * (height * zoom + GAP) + GAP,
                BufferedImage.TYPE_INT_RGB);
        double[][] values =
                tiles.castTo(DataType.DOUBLE).reshape('c', count, -1).toDoubleMatrix();
        for (int tile = 0; tile < count; tile++) {
            double range = Arrays.stream(values[tile]).map(Math::abs).reduce(Double.MIN_NORMAL, Math::max);
            int left = GAP + tile % columns * (width * zoom + GAP);
            int top = GAP + tile / columns * (height * zoom + GAP);
            for (int y = 0; y < height * zoom; y++) {
                for (int x = 0; x < width * zoom; x++) {
                    picture.setRGB(
                            left + x,
                            top + y,
                            colour(values[tile], y / zoom * width + x / zoom, height * width, range));
                }
            }
        }
        return picture;
    }

    /**
     * Writes a PNG file whole or not at all.
     *
     * @throws IOException if the file cannot be written
     */
    public static void save(BufferedImage picture, Path file) throws IOException {
        AtomicFile.write(file, partial -> {
            // Given a file, ImageIO would delete it and make another with the default permissions.
            try (OutputStream out = Files.newOutputStream(partial);
                    ImageOutputStream png = new MemoryCacheImageOutputStream(out)) {
                ImageIO.write(picture, "png", png);
            }
        });
    }

    private static int colour(double[] tile, int pixel, int pixels, double range) {
        if (tile.length == 3 * pixels) {
            return level(tile[pixel] / range) << 16
                    | level(tile[pixels + pixel] / range) << 8
                    | level(tile[2 * pixels + pixel] / range);
        }
        double strongest = 0;
        for (int at = pixel; at < tile.length; at += pixels) {
            strongest = Math.abs(tile[at]) > Math.abs(strongest) ? tile[at] : strongest;
        }
        return level(strongest / range) * 0x010101;
    }

    private static int level(double signed) {
        return (int) Math.round(127.5 * (1 + signed));
    }
}
