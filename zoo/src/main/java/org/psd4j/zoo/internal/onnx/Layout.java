package org.psd4j.zoo.internal.onnx;

import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.RNNFormat;

/** The order of a layer's axes. ONNX convolves maps of [n, channels, height, width]; a signal's height is 1. */
record Layout(boolean signal, boolean channelsFirst) {

    static Layout of(CNN2DFormat format) {
        return new Layout(false, format == CNN2DFormat.NCHW);
    }

    static Layout of(RNNFormat format) {
        return new Layout(true, format == RNNFormat.NCW);
    }

    Value toMaps(Value input) {
        Value images = signal ? input.unsqueeze(heightAxis()) : input;
        return channelsFirst ? images : images.transpose(0, 3, 1, 2);
    }

    Value fromMaps(Value maps) {
        Value images = channelsFirst ? maps : maps.transpose(0, 2, 3, 1);
        return signal ? images.squeeze(heightAxis()) : images;
    }

    int heightAxis() {
        return channelsFirst ? 2 : 1;
    }

    long channels(long[] shape) {
        return shape[channelsFirst ? 1 : shape.length - 1];
    }
}
