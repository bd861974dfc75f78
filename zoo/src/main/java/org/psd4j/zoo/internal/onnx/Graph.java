package org.psd4j.zoo.internal.onnx;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import onnx.Onnx.AttributeProto;
import onnx.Onnx.GraphProto;
import onnx.Onnx.NodeProto;
import onnx.Onnx.TensorProto;
import onnx.Onnx.TensorProto.DataType;
import onnx.Onnx.TensorShapeProto;
import onnx.Onnx.TensorShapeProto.Dimension;
import onnx.Onnx.TypeProto;
import onnx.Onnx.ValueInfoProto;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.shade.protobuf.ByteString;

/** An ONNX graph under construction. It names its values, and stores equal constants once. */
final class Graph {
    /** Protobuf holds under 2 GiB, and the operators need some of that. */
    private static final long MOST_BYTES = 2_100_000_000;

    private final GraphProto.Builder proto = GraphProto.newBuilder();
    private final Map<TensorProto, Value> constants = new HashMap<>();
    private final Map<String, NodeProto.Builder> producers = new HashMap<>();
    private long storedBytes;

    /** The name prefixes the names of the graph's values, so that those of a nested graph stay unique. */
    Graph(String name) {
        proto.setName(name);
    }

    static Dimension axis(long size) {
        return Dimension.newBuilder().setDimValue(size).build();
    }

    static Dimension freeAxis(String name) {
        return Dimension.newBuilder().setDimParam(name).build();
    }

    Value input(String name, DataType type, List<Dimension> axes) {
        proto.addInput(declaration(name, type, axes));
        return new Value(this, name, type);
    }

    void output(String name, Value value, List<Dimension> axes) {
        proto.addNodeBuilder().setOpType("Identity").addInput(value.name()).addOutput(name);
        proto.addOutput(declaration(name, value.type(), axes));
    }

    /** Adds an operator with this many outputs of one type. */
    List<Value> node(String operator, List<Value> inputs, DataType type, int outputs) {
        String name = "%s/%s_%s".formatted(proto.getName(), operator, proto.getNodeCount());
        NodeProto.Builder node = proto.addNodeBuilder().setOpType(operator).setName(name);
        inputs.forEach(input -> node.addInput(input.name()));
        IntStream.range(0, outputs).forEach(output -> node.addOutput(name + ":" + output));
        node.getOutputList().forEach(output -> producers.put(output, node));
        return node.getOutputList().stream()
                .map(output -> new Value(this, output, type))
                .toList();
    }

    /** Adds an attribute to the operator that makes a value. */
    AttributeProto.Builder attribute(Value value, String name) {
        return Objects.requireNonNull(producers.get(value.name()))
                .addAttributeBuilder()
                .setName(name);
    }

    Value constant(DataType type, INDArray values) {
        requireFit(values.length() * width(type));
        return constant(type, values.dup('c').data().asDouble(), values.shape());
    }

    Value integers(int... values) {
        return constant(DataType.INT64, Arrays.stream(values).asDoubleStream().toArray(), values.length);
    }

    Value constant(DataType type, double[] values, long... shape) {
        ByteBuffer bytes = ByteBuffer.allocate(values.length * width(type)).order(ByteOrder.LITTLE_ENDIAN);
        for (double value : values) {
            switch (type) {
                case FLOAT -> bytes.putFloat((float) value);
                case DOUBLE -> bytes.putDouble(value);
                case INT64 -> bytes.putLong((long) value);
                default -> throw new IllegalArgumentException("A constant cannot be of type " + type + ".");
            }
        }
        TensorProto tensor = TensorProto.newBuilder()
                .setDataType(type.getNumber())
                .addAllDims(Arrays.stream(shape).boxed().toList())
                .setRawData(ByteString.copyFrom(bytes.flip()))
                .build();
        return constants.computeIfAbsent(tensor, unnamed -> {
            storedBytes += bytes.capacity();
            requireFit(storedBytes);
            String name = proto.getName() + "/constant_" + proto.getInitializerCount();
            proto.addInitializer(unnamed.toBuilder().setName(name));
            return new Value(this, name, type);
        });
    }

    GraphProto build() {
        return proto.build();
    }

    private static int width(DataType type) {
        return type == DataType.FLOAT ? Float.BYTES : Double.BYTES;
    }

    private static void requireFit(long bytes) {
        if (bytes > MOST_BYTES) {
            throw new IllegalArgumentException("The model's weights exceed the 2 GB that one ONNX file can hold.");
        }
    }

    private static ValueInfoProto declaration(String name, DataType type, List<Dimension> axes) {
        TypeProto.Tensor.Builder tensor = TypeProto.Tensor.newBuilder()
                .setElemType(type.getNumber())
                .setShape(TensorShapeProto.newBuilder().addAllDim(axes));
        return ValueInfoProto.newBuilder()
                .setName(name)
                .setType(TypeProto.newBuilder().setTensorType(tensor))
                .build();
    }
}
