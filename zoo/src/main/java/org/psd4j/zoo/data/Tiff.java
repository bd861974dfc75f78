package org.psd4j.zoo.data;

import static org.bytedeco.opencv.global.opencv_core.CV_32FC;

import com.twelvemonkeys.imageio.metadata.Directory;
import com.twelvemonkeys.imageio.metadata.Entry;
import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import com.twelvemonkeys.imageio.metadata.tiff.TIFFReader;
import com.twelvemonkeys.imageio.plugins.tiff.TIFFImageReaderSpi;
import com.twelvemonkeys.imageio.stream.ByteArrayImageInputStream;
import java.awt.image.Raster;
import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.FloatBuffer;
import java.util.Arrays;
import javax.imageio.ImageReader;
import org.bytedeco.opencv.opencv_core.Mat;
import org.jspecify.annotations.Nullable;

/**
 * A TIFF's first image, read as its tags describe it. OpenCV misreads extra, signed, inverted and planar samples, so
 * TwelveMonkeys decodes them. EXIF data is a TIFF without pixels.
 */
final class Tiff {
    private static final int WHITE_IS_ZERO = 0;
    private static final int BLACK_IS_ZERO = 1;
    private static final int RGB = 2;
    private static final int CMYK = 5;
    private static final int PREMULTIPLIED_ALPHA = 1;
    private static final int STRAIGHT_ALPHA = 2;
    private static final int UNSIGNED = 1;
    private static final int SIGNED = 2;
    private static final int FLOATING = 3;
    private static final int UPRIGHT = 1;

    private final Directory tags;

    private Tiff(Directory tags) {
        this.tags = tags;
    }

    /** Returns grey, BGR or BGRA floats from 0 to 255, upright. */
    static Mat decode(byte[] bytes) throws IOException {
        // The JDK's own TIFF reader lacks BigTIFF, and the predictors that 16-bit and float files use.
        ImageReader reader = new TIFFImageReaderSpi().createReaderInstance();
        try {
            reader.setInput(new ByteArrayImageInputStream(bytes));
            Tiff tiff = parse(bytes);
            return Pixels.upright(tiff.pixels(reader), tiff.orientation());
        } finally {
            reader.dispose();
        }
    }

    private static Tiff parse(byte[] bytes) throws IOException {
        return new Tiff(new TIFFReader().read(new ByteArrayImageInputStream(bytes)));
    }

    /** Like an image viewer, this takes an image whose EXIF data is absent or damaged as upright. */
    static int exifOrientation(byte @Nullable [] exif) {
        if (exif == null) {
            return UPRIGHT;
        }
        // Some programs keep the "Exif\0\0" that comes first in a JPEG.
        int start = exif.length > 6 && exif[0] == 'E' ? 6 : 0;
        try {
            return parse(Arrays.copyOfRange(exif, start, exif.length)).orientation();
        } catch (IOException | RuntimeException e) {
            return UPRIGHT;
        }
    }

    private int orientation() {
        return tag(TIFF.TAG_ORIENTATION, UPRIGHT);
    }

    private Mat pixels(ImageReader reader) throws IOException {
        int samples = tag(TIFF.TAG_SAMPLES_PER_PIXEL, 1);
        if ((long) reader.getWidth(0) * reader.getHeight(0) * samples > 4 * ImagePipeline.MAX_PIXELS) {
            throw new IOException("its %d channels are over the limit of 400 million values".formatted(samples));
        }
        int space = tag(TIFF.TAG_PHOTOMETRIC_INTERPRETATION, samples < 3 ? BLACK_IS_ZERO : RGB);
        if (space > RGB && space != CMYK) {
            return Pixels.of(reader.read(0)); // a palette, YCbCr or Lab, which the reader converts
        }
        int colours = space == CMYK ? 4 : space == RGB ? 3 : 1;
        int bits = tag(TIFF.TAG_BITS_PER_SAMPLE, 1);
        if (samples > colours && bits != 8 && bits != 16 && bits != 32) {
            // The reader would take the extra samples for the next pixel's.
            throw new IOException("it has extra channels of %d bits, and only 8, 16 or 32 can be read".formatted(bits));
        }
        // A raster holds the samples as stored. An image would have its floats clipped, and its greys gamma-corrected.
        return onWhite(reader.readRaster(0, null), space, colours);
    }

    /** Returns grey or BGR floats. Extra samples other than alpha, such as infrared, are left out. */
    private Mat onWhite(Raster raster, int space, int colours) {
        int bands = raster.getNumBands();
        // Programs that do not describe an extra sample mean it as alpha.
        int extra = bands > colours ? tag(TIFF.TAG_EXTRA_SAMPLES, STRAIGHT_ALPHA) : 0;
        Mat image = new Mat(raster.getHeight(), raster.getWidth(), CV_32FC(Math.min(colours, 3)));
        int channels = image.channels();
        FloatBuffer out = image.createBuffer();
        double[] row = new double[raster.getWidth() * bands];
        for (int y = 0; y < raster.getHeight(); y++) {
            toFractions(raster.getPixels(0, y, raster.getWidth(), 1, row));
            for (int at = 0; at < row.length; at += bands) {
                double opacity = extra == STRAIGHT_ALPHA || extra == PREMULTIPLIED_ALPHA ? row[at + colours] : 1;
                // Dividing by this undoes premultiplication. The colour of an invisible pixel is immaterial.
                double full = extra == PREMULTIPLIED_ALPHA && opacity > 0 ? opacity : 1;
                for (int channel = channels - 1; channel >= 0; channel--) {
                    double value = row[at + channel] / full;
                    double light =
                            switch (space) {
                                case WHITE_IS_ZERO -> 1 - value;
                                case CMYK -> (1 - value) * (1 - row[at + 3] / full);
                                default -> value;
                            };
                    out.put((float) (255 * (opacity * light + (1 - opacity))));
                }
            }
        }
        return image;
    }

    /** Maps an integer type's range to between 0 and 1. Floats are taken to lie there already. */
    private void toFractions(double[] samples) {
        int format = tag(TIFF.TAG_SAMPLE_FORMAT, UNSIGNED);
        if (format != FLOATING) {
            long largest = (1L << tag(TIFF.TAG_BITS_PER_SAMPLE, 1)) - 1;
            long offset = format == SIGNED ? (largest + 1) / 2 : 0;
            for (int i = 0; i < samples.length; i++) {
                // A raster's bytes are always unsigned and its ints signed; the mask makes that immaterial.
                samples[i] = (double) (((long) samples[i] + offset) & largest) / largest;
            }
        }
    }

    /** Returns a tag's first value. */
    private int tag(int id, int absent) {
        Entry entry = tags.getEntryById(id);
        if (entry == null) {
            return absent;
        }
        Object value = entry.getValue();
        return ((Number) (value.getClass().isArray() ? Array.get(value, 0) : value)).intValue();
    }
}
