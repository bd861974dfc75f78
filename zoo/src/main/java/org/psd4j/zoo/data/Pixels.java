package org.psd4j.zoo.data;

import static org.bytedeco.opencv.global.opencv_core.CV_32F;
import static org.bytedeco.opencv.global.opencv_core.CV_32FC3;
import static org.bytedeco.opencv.global.opencv_core.CV_8UC4;
import static org.bytedeco.opencv.global.opencv_imgproc.COLOR_BGR2GRAY;
import static org.bytedeco.opencv.global.opencv_imgproc.COLOR_BGR2RGB;
import static org.bytedeco.opencv.global.opencv_imgproc.COLOR_GRAY2RGB;
import static org.bytedeco.opencv.global.opencv_imgproc.INTER_AREA;
import static org.bytedeco.opencv.global.opencv_imgproc.INTER_LINEAR;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.function.UnaryOperator;
import org.bytedeco.javacpp.PointerScope;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Size;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.concurrency.AffinityManager;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Operations on decoded images. They are kept out of {@link ImagePipeline}, which must load without OpenCV. */
final class Pixels {
    private Pixels() {}

    /** Decodes and resizes an image, and returns it as grey or RGB floats of [1, channels, height, width]. */
    @SuppressWarnings("unchecked") // PointerScope's generic varargs
    static INDArray read(byte[] bytes, int channels, UnaryOperator<ImageSize> size) throws IOException {
        try (Mat pixels = new Mat()) {
            // ND4J's buffers must be made outside the scope, which frees every pointer made within it.
            try (PointerScope ignored = new PointerScope()) {
                Mat image = ImageDecoder.decode(bytes);
                ImageSize target = size.apply(new ImageSize(image.rows(), image.cols()));
                // One axis at a time, since one may shrink, which needs averaging, while the other grows.
                image = resized(resized(image, target.height(), image.cols()), target.height(), target.width());
                convert(image, channels, pixels);
            }
            return toArray(pixels);
        }
    }

    /** Returns BGRA floats. */
    static Mat of(BufferedImage image) {
        Mat bgra = new Mat(image.getHeight(), image.getWidth(), CV_8UC4);
        ByteBuffer pixels = bgra.createBuffer();
        pixels.order(ByteOrder.LITTLE_ENDIAN)
                .asIntBuffer()
                .put(image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth()));
        return scaled(bgra, 1);
    }

    /** Returns the image as floats, multiplied by the factor. */
    static Mat scaled(Mat image, double factor) {
        Mat floats = new Mat();
        image.convertTo(floats, CV_32F, factor, 0);
        return floats;
    }

    /** Replaces one level of a grey image, in place. */
    static void replace(Mat grey, double level, double replacement) {
        grey.setTo(
                new Mat(new double[] {replacement}),
                opencv_core.equals(grey, level).asMat());
    }

    /** Lays BGRA floats on white, and returns any other image as it is. */
    static Mat onWhite(Mat image) {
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

    /** Undoes an EXIF orientation, and may modify the image. Orientations 5 to 8 are 1 to 4 with the axes swapped. */
    static Mat upright(Mat image, int orientation) {
        Mat result = orientation >= 5 && orientation <= 8 ? image.t().asMat() : image;
        switch (orientation) {
            case 2, 6 -> opencv_core.flip(result, result, 1); // left to right
            case 3, 7 -> opencv_core.flip(result, result, -1); // both ways
            case 4, 8 -> opencv_core.flip(result, result, 0); // top to bottom
            default -> {}
        }
        return result;
    }

    private static Mat resized(Mat image, int height, int width) {
        Mat result = new Mat();
        int method = height < image.rows() || width < image.cols() ? INTER_AREA : INTER_LINEAR;
        opencv_imgproc.resize(image, result, new Size(width, height), 0, 0, method);
        return result;
    }

    private static void convert(Mat image, int channels, Mat result) {
        if (image.channels() == 1 && channels == 1) {
            image.copyTo(result);
        } else {
            opencv_imgproc.cvtColor(
                    image,
                    result,
                    channels == 1 ? COLOR_BGR2GRAY : image.channels() == 1 ? COLOR_GRAY2RGB : COLOR_BGR2RGB);
        }
    }

    /** OpenCV interleaves the channels, and DL4J wants one plane after another. */
    private static INDArray toArray(Mat image) {
        int channels = image.channels();
        INDArray array =
                Nd4j.createUninitialized(DataType.FLOAT, new long[] {1, channels, image.rows(), image.cols()}, 'c');
        FloatBuffer from = image.createBuffer();
        FloatBuffer to = array.data().asNioFloat();
        for (int channel = 0; channel < channels; channel++) {
            for (int at = channel; at < from.limit(); at += channels) {
                to.put(from.get(at));
            }
        }
        Nd4j.getAffinityManager().tagLocation(array, AffinityManager.Location.HOST);
        return array;
    }
}
