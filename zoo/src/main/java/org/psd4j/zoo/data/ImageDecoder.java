package org.psd4j.zoo.data;

import static org.bytedeco.opencv.global.opencv_core.CV_16U;
import static org.bytedeco.opencv.global.opencv_core.CV_32F;
import static org.bytedeco.opencv.global.opencv_imgcodecs.IMREAD_ANYCOLOR;
import static org.bytedeco.opencv.global.opencv_imgcodecs.IMREAD_ANYDEPTH;
import static org.bytedeco.opencv.global.opencv_imgcodecs.IMREAD_UNCHANGED;
import static org.bytedeco.opencv.global.opencv_imgcodecs.imdecode;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.imageio.IIOException;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.stream.ImageInputStream;
import javax.imageio.stream.MemoryCacheImageInputStream;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Rect;
import org.bytedeco.opencv.opencv_core.Scalar;

/**
 * Image bytes to pixels. ImageIO reads the header first, so that a size over the limit is refused before anything is
 * allocated. OpenCV, which is faster, then decodes the formats that it gets right, and ImageIO the others.
 */
final class ImageDecoder {
    /** The kind, width, height and maximum of a PGM or PPM. White space and comments come between them. */
    private static final Pattern PNM_HEADER = Pattern.compile("P([2356])" + "(?:\\s|#.*+)++(\\d++)".repeat(3));

    private static final int PNM_HEADER_LIMIT = 1 << 16;
    private static final int PNG_BIT_DEPTH_AT = 24;
    private static final int BMP_COMPRESSION_AT = 30;
    private static final int BMP_BIT_MASKS = 3;

    private ImageDecoder() {}

    /** Returns grey or BGR floats from 0 to 255, upright, on white where transparent. Call it in a pointer scope. */
    static Mat decode(byte[] bytes) throws IOException {
        try (ImageInputStream in = new MemoryCacheImageInputStream(new ByteArrayInputStream(bytes))) {
            if (bytes.length > 0 && bytes[0] == 'P') {
                Matcher header = PNM_HEADER.matcher(
                        new String(bytes, 0, Math.min(bytes.length, PNM_HEADER_LIMIT), StandardCharsets.US_ASCII));
                if (header.lookingAt()) {
                    return pnm(header, bytes);
                }
            }
            Iterator<ImageReader> readers = ImageIO.getImageReaders(in);
            if (!readers.hasNext()) {
                throw new IOException("it is not a PNG, JPEG, BMP, GIF, TIFF, WebP or PGM image");
            }
            ImageReader reader = readers.next();
            try {
                reader.setInput(in, true, true);
                return Pixels.onWhite(pixels(reader, bytes));
            } finally {
                reader.dispose();
            }
        } catch (EOFException | IIOException | RuntimeException e) {
            // ImageIO's readers have no exception of their own for a sound file that they cannot decode.
            String message = String.valueOf(e.getMessage());
            throw new IOException(
                    message.matches("(Unsupported|Unknown TIFF) .*")
                            ? "its encoding cannot be read (" + message + "); save it as PNG"
                            : "it is truncated or damaged",
                    e);
        }
    }

    private static Mat pixels(ImageReader reader, byte[] bytes) throws IOException {
        checkSize(reader.getWidth(0), reader.getHeight(0));
        return switch (reader.getFormatName().toLowerCase(Locale.ROOT)) {
            case "jpeg" -> jpeg(bytes);
            case "png" -> png(bytes);
            case "webp" -> webp(bytes);
            case "gif" -> Pixels.of(reader.read(0));
            // OpenCV ignores the masks that say which bits are which colour, and whether any are alpha.
            case "bmp" -> bytes[BMP_COMPRESSION_AT] == BMP_BIT_MASKS ? Pixels.of(reader.read(0)) : unchanged(bytes);
            case "tif", "tiff", "bigtiff" -> Tiff.decode(bytes);
            default -> floats(decoded(bytes, IMREAD_ANYDEPTH | IMREAD_ANYCOLOR));
        };
    }

    private static void checkSize(int width, int height) throws IOException {
        if ((long) width * height > ImagePipeline.MAX_PIXELS) {
            throw new IOException("it is %dx%d, over the limit of 100 megapixels".formatted(width, height));
        }
    }

    /** These flags make OpenCV apply the EXIF orientation. */
    private static Mat jpeg(byte[] bytes) throws IOException {
        if (!endsItsLastScan(bytes)) {
            throw new EOFException();
        }
        return floats(decoded(bytes, IMREAD_ANYDEPTH | IMREAD_ANYCOLOR));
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

    private static Mat png(byte[] bytes) throws IOException {
        Mat image = decoded(bytes, IMREAD_UNCHANGED);
        byte[] transparent = ImageChunks.png(bytes, "tRNS");
        // A grey PNG may name one level as transparent, which OpenCV ignores. It widens fewer bits to 8.
        if (image.channels() == 1 && transparent != null && transparent.length == 2) {
            int bits = bytes[PNG_BIT_DEPTH_AT];
            int white = bits == 16 ? 65_535 : 255;
            Pixels.replace(image, ByteBuffer.wrap(transparent).getChar() * (white / ((1 << bits) - 1)), white);
        }
        return Pixels.upright(floats(image), Tiff.exifOrientation(ImageChunks.png(bytes, "eXIf")));
    }

    private static Mat webp(byte[] bytes) throws IOException {
        ImageChunks.Frame frame = ImageChunks.firstWebpFrame(bytes);
        Mat image = frame == null ? unchanged(bytes) : onItsCanvas(frame);
        return Pixels.upright(image, Tiff.exifOrientation(ImageChunks.webp(bytes, "EXIF")));
    }

    /** A frame may cover only part of an animation's canvas, and the rest is then transparent. */
    private static Mat onItsCanvas(ImageChunks.Frame frame) throws IOException {
        checkSize(frame.canvasWidth(), frame.canvasHeight());
        Mat part = Pixels.onWhite(unchanged(frame.still()));
        Mat canvas = new Mat(frame.canvasHeight(), frame.canvasWidth(), part.type(), Scalar.all(255));
        part.copyTo(canvas.apply(new Rect(frame.left(), frame.top(), part.cols(), part.rows())));
        return canvas;
    }

    /** OpenCV scales by the stated maximum only where the samples are text and fit in a byte. */
    private static Mat pnm(Matcher header, byte[] bytes) throws IOException {
        checkSize(Integer.parseInt(header.group(2)), Integer.parseInt(header.group(3)));
        int maximum = Integer.parseInt(header.group(4));
        boolean scaled = "23".contains(header.group(1)) && maximum <= 255;
        return Pixels.scaled(decoded(bytes, IMREAD_UNCHANGED), scaled ? 1 : 255.0 / maximum);
    }

    private static Mat unchanged(byte[] bytes) throws IOException {
        return floats(decoded(bytes, IMREAD_UNCHANGED));
    }

    private static Mat decoded(byte[] bytes, int flags) throws IOException {
        Mat image = imdecode(new Mat(bytes), flags);
        if (image.empty()) {
            throw new EOFException();
        }
        return image;
    }

    private static Mat floats(Mat image) {
        return Pixels.scaled(image, image.depth() == CV_16U ? 1 / 257.0 : image.depth() >= CV_32F ? 255 : 1);
    }
}
