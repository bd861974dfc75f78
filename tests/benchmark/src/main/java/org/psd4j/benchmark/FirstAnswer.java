package org.psd4j.benchmark;

import java.io.IOException;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.zoo.Pretrained;

/** What a program that only serves a model does before its first answer. */
public final class FirstAnswer {
    private FirstAnswer() {}

    public static void main(String[] arguments) throws IOException {
        System.out.println(Pretrained.MNIST.load().predict(Nd4j.ones(1, 1, 28, 28)));
    }
}
