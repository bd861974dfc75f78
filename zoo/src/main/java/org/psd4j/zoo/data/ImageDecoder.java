package org.psd4j.zoo.data;

import static org.bytedeco.opencv.global.opencv_core.CV_16U;
import static org.bytedeco.opencv.global.opencv_core.CV_32F;
import static org.bytedeco.opencv.global.opencv_core.CV_32FC3;
import static org.bytedeco.opencv.global.opencv_core.CV_8U;
import static org.bytedeco.opencv.global.opencv_core.CV_8UC4;
import static org.bytedeco.opencv.global.opencv_imgcodecs.IMREAD_ANYCOLOR;
import static org.bytedeco.opencv.global.opencv_imgcodecs.IMREAD_ANYDEPTH;
import static org.bytedeco.opencv.global.opencv_imgcodecs.IMREAD_UNCHANGED;
import static org.bytedeco.opencv.global.opencv_imgcodecs.imdecode;

import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.Locale;
import javax.imageio.IIOException;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.stream.ImageInputStream;
import javax.imageio.stream.MemoryCacheImageInputStream;
import org.bytedeco.opencv.opencv_core.Mat;

/**
 * Image bytes to pixels. ImageIO reads the header, so that nothing large is allocated on a file's word, and OpenCV the
 * pixels. DataVec's own decoding does not say how many bits a pixel had, drops alpha, and fails on GIF.
 */
final class ImageDecoder {
    static final long MAX_PIXELS = 100_000_000;

    private ImageDecoder() {}

    /** Returns grey or BGR floats from 0 to 255, upright, on white where transparent. Call it in a pointer scope. */
    static Mat decode(byte[] bytes) throws IOException {
        try (ImageInputStream in = new MemoryCacheImageInputStream(new ByteArrayInputStream(bytes))) {
            Iterator<ImageReader> readers = ImageIO.getImageReaders(in);
            if (!readers.hasNext()) {
                throw new IOException("it is not a PNG, JPEG, BMP, GIF, TIFF, WebP or PGM image");
            }
            ImageReader reader = readers.next();
            try {
                reader.setInput(in, true, true);
                return opaque(floats(pixels(reader, bytes)));
            } finally {
                reader.dispose();
            }
        } catch (EOFException | IIOException | RuntimeException e) {
            throw new IOException("it is truncated or damaged", e);
        }
    }

    private static Mat pixels(ImageReader reader, byte[] bytes) throws IOException {
        if ((long) reader.getWidth(0) * reader.getHeight(0) > MAX_PIXELS) {
            throw new IOException(
                    "it is %dx%d, over the limit of 100 megapixels".formatted(reader.getWidth(0), reader.getHeight(0)));
        }
        String format = reader.getFormatName().toLowerCase(Locale.ROOT);
        if (format.equals("gif")) {
            return fromAwt(reader.read(0));
        }
        Mat encoded = new Mat(bytes);
        // Only the unchanged form has alpha, and only the other is turned upright.
        Mat image = format.equals("jpeg") ? null : imdecode(encoded, IMREAD_UNCHANGED);
        if (image == null || image.channels() != 4) {
            image = imdecode(encoded, IMREAD_ANYDEPTH | IMREAD_ANYCOLOR);
        }
        if (image.empty() || (format.equals("jpeg") && !endsItsLastScan(bytes))) {
            throw new EOFException();
        }
        return image;
    }

    /** OpenCV fills in what a JPEG lacks, and says nothing. Neither marker can occur inside compressed data. */
    private static boolean endsItsLastScan(byte[] jpeg) {
        String text = new String(jpeg, StandardCharsets.ISO_8859_1);
        int at = 2;
        while (at + 3 < jpeg.length && text.charAt(at + 1) != 0xDA) {
            boolean segment = text.charAt(at) == 0xFF && text.charAt(at + 1) != 0xFF;
            at += segment ? 2 + (text.charAt(at + 2) << 8 | text.charAt(at + 3)) : 1;
        }
        return text.indexOf("\u00FF\u00D9", at) >= 0;
    }

    private static Mat fromAwt(BufferedImage image) {
        Mat bgra = new Mat(image.getHeight(), image.getWidth(), CV_8UC4);
        ByteBuffer pixels = bgra.createBuffer();
        pixels.order(ByteOrder.LITTLE_ENDIAN)
                .asIntBuffer()
                .put(image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth()));
        return bgra;
    }

    private static Mat floats(Mat image) {
        double scale =
                image.depth() == CV_8U ? 1 : image.depth() == CV_16U ? 1 / 257.0 : image.depth() >= CV_32F ? 255 : 1;
        Mat floats = new Mat();
        image.convertTo(floats, CV_32F, scale, 0);
        return floats;
    }

    private static Mat opaque(Mat image) {
        if (image.channels() != 4) {
            return image;
        }
        Mat result = new Mat(image.rows(), image.cols(), CV_32FC3);
        FloatBuffer from = image.createBuffer();
        FloatBuffer to = result.createBuffer();
        for (int pixel = 0; pixel < from.limit(); pixel += 4) {
            float opacity = from.get(pixel + 3) / 255;
            for (int channel = 0; channel < 3; channel++) {
                to.put(opacity * from.get(pixel + channel) + (1 - opacity) * 255);
            }
        }
        return result;
    }
}
