package org.psd4j.zoo.internal.onnx;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import onnx.Onnx.AttributeProto.AttributeType;
import onnx.Onnx.GraphProto;
import onnx.Onnx.TensorProto.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** A tensor in a graph. Its methods add operators to that graph, and broadcast as NumPy does. */
record Value(Graph graph, String name, DataType type) {

    static Value concat(int axis, List<Value> parts) {
        return parts.get(0)
                .op("Concat", parts.stream().skip(1).toArray(Value[]::new))
                .with("axis", axis);
    }

    /** Applies an operator whose first input is this, and whose result has this type. */
    Value op(String operator, Value... others) {
        return op(type, operator, others);
    }

    Value op(DataType result, String operator, Value... others) {
        List<Value> inputs =
                Stream.concat(Stream.of(this), Arrays.stream(others)).toList();
        return graph.node(operator, inputs, result, 1).get(0);
    }

    /** Sets an attribute of the operator that made this value. */
    Value with(String attribute, int value) {
        graph.attribute(this, attribute).setType(AttributeType.INT).setI(value);
        return this;
    }

    Value with(String attribute, double value) {
        graph.attribute(this, attribute).setType(AttributeType.FLOAT).setF((float) value);
        return this;
    }

    Value with(String attribute, int[] values) {
        graph.attribute(this, attribute)
                .setType(AttributeType.INTS)
                .addAllInts(Arrays.stream(values).asLongStream().boxed().toList());
        return this;
    }

    Value with(String attribute, GraphProto body) {
        graph.attribute(this, attribute).setType(AttributeType.GRAPH).setG(body);
        return this;
    }

    /** A constant of this value's type. */
    Value constant(INDArray values) {
        return graph.constant(type, values);
    }

    Value constant(double scalar) {
        return graph.constant(type, new double[] {scalar});
    }

    Value cast(DataType to) {
        return to == type ? this : op(to, "Cast").with("to", to.getNumber());
    }

    Value plus(Value other) {
        return op("Add", other);
    }

    Value plus(double scalar) {
        return plus(constant(scalar));
    }

    Value minus(Value other) {
        return op("Sub", other);
    }

    Value times(Value other) {
        return op("Mul", other);
    }

    Value times(double scalar) {
        return times(constant(scalar));
    }

    Value over(Value other) {
        return op("Div", other);
    }

    Value squared() {
        return times(this);
    }

    /** Multiplies the vectors along the last axis by a matrix. */
    Value matMul(INDArray matrix) {
        return op("MatMul", constant(matrix));
    }

    Value above(Value other) {
        return op(DataType.BOOL, "Greater", other);
    }

    /** This value where the condition holds, and the other elsewhere. */
    Value where(Value condition, Value otherwise) {
        return condition.op(type, "Where", this, otherwise);
    }

    /** Applies a reduction such as {@code ReduceMax}, which leaves these axes with a size of 1. */
    Value reduce(String operator, int... axes) {
        return op(operator, graph.integers(axes));
    }

    Value mean(int... axes) {
        return reduce("ReduceMean", axes);
    }

    Value slice(int axis, int start, int end) {
        return op("Slice", graph.integers(start), graph.integers(end), graph.integers(axis));
    }

    Value transpose(int... order) {
        return op("Transpose").with("perm", order);
    }

    /** A size of 0 keeps that of the axis, and −1 takes what is left. */
    Value reshape(int... shape) {
        return op("Reshape", graph.integers(shape));
    }

    Value squeeze(int... axes) {
        return op("Squeeze", graph.integers(axes));
    }

    Value unsqueeze(int... axes) {
        return op("Unsqueeze", graph.integers(axes));
    }

    /** One row for each sample. */
    Value flatten() {
        return op("Flatten");
    }

    /** The sizes of the axes from {@code start} up to {@code end}, as they are when the graph runs. */
    Value sizes(int start, int end) {
        return op(DataType.INT64, "Shape").with("start", start).with("end", end);
    }

    /** A tensor of this shape, with one value throughout. */
    Value filledWith(double scalar) {
        return constant(scalar).op("Expand", op(DataType.INT64, "Shape"));
    }
}
