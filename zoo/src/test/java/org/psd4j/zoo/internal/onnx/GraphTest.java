package org.psd4j.zoo.internal.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import onnx.Onnx.TensorProto.DataType;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

class GraphTest {
    @Test
    void weightsThatSeveralRoundsUseAreStoredOnce() {
        Graph graph = new Graph("test");
        graph.constant(DataType.FLOAT, Nd4j.ones(2, 3));
        graph.constant(DataType.FLOAT, Nd4j.ones(2, 3));
        graph.constant(DataType.FLOAT, Nd4j.ones(3, 2));
        assertThat(graph.build().getInitializerCount()).isEqualTo(2);
    }

    @Test
    void weightsBeyondTheFormatsLimitAreRefused() {
        // Every stride is 0, so the array takes no memory.
        INDArray huge = Nd4j.create(Nd4j.ones(1).data(), new long[] {4096, 131_072}, new long[] {0, 0}, 0, 'c');
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Graph("test").constant(DataType.FLOAT, huge))
                .withMessageContaining("2 GB");
    }
}
