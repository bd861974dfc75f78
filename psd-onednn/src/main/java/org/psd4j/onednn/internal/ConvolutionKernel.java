package org.psd4j.onednn.internal;

import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_DST;
import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_SCRATCHPAD;
import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_SRC;
import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_WEIGHTS;

import java.nio.ByteBuffer;
import org.bytedeco.dnnl.IntMemoryMap;
import org.bytedeco.dnnl.convolution_forward;
import org.bytedeco.dnnl.engine;
import org.bytedeco.dnnl.global.dnnl.algorithm;
import org.bytedeco.dnnl.global.dnnl.prop_kind;
import org.bytedeco.dnnl.global.dnnl.scratchpad_mode;
import org.bytedeco.dnnl.memory;
import org.bytedeco.dnnl.memory.data_type;
import org.bytedeco.dnnl.memory.format_tag;
import org.bytedeco.dnnl.primitive_attr;
import org.bytedeco.dnnl.reorder;
import org.bytedeco.dnnl.stream;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.nativeblas.NativeOps;
import org.nd4j.nativeblas.NativeOpsHolder;
import org.psd4j.spi.NativeProducts;

/**
 * A product as a 1×1 convolution over a line of pixels. Unlike oneDNN's matrix products, that keeps its weights packed
 * with every instruction set, and can sum in the order that psd4j does.
 */
final class ConvolutionKernel implements NativeProducts.Kernel {

    private static final NativeOps OPEN_MP = NativeOpsHolder.getInstance().getDeviceNativeOps();

    private final NativeProducts.Shape shape;
    private final stream queue;
    private final memory left;
    private final memory plainRight;
    private final memory packedRight;
    private final memory result;
    private final convolution_forward product;
    private final reorder packing;
    private final IntMemoryMap arguments;
    private final int packedBytes;

    private ConvolutionKernel(engine processor, NativeProducts.Shape shape) {
        this.shape = shape;
        long[] weights = {shape.width(), shape.depth(), 1, 1};
        data_type weightType = shape.bytes() ? data_type.s8 : data_type.f32;
        memory.desc source = line(shape.depth(), shape.bytes() ? data_type.u8 : data_type.f32);
        memory.desc target = line(shape.width(), data_type.f32);
        // oneDNN's own scratchpad must be freed by the thread that made it, and the collector frees on another.
        primitive_attr ownScratchpad = new primitive_attr();
        ownScratchpad.set_scratchpad_mode(scratchpad_mode.user);
        convolution_forward.primitive_desc plan = new convolution_forward.primitive_desc(
                new convolution_forward.desc(
                        prop_kind.forward_inference,
                        algorithm.convolution_direct,
                        source,
                        new memory.desc(weights, weightType, format_tag.any),
                        target,
                        new long[] {1, 1},
                        new long[] {0, 0},
                        new long[] {0, 0}),
                ownScratchpad,
                processor);
        packedBytes = Math.toIntExact(plan.weights_desc().get_size());
        queue = new stream(processor);
        // These own no memory: each call points them at the caller's buffers.
        left = new memory(source, processor, new Pointer());
        plainRight = new memory(new memory.desc(weights, weightType, format_tag.hwio), processor, new Pointer());
        packedRight = new memory(plan.weights_desc(), processor, new Pointer());
        result = new memory(target, processor, new Pointer());
        product = new convolution_forward(plan);
        packing = new reorder(plainRight, packedRight);
        arguments = new IntMemoryMap();
        arguments.put(DNNL_ARG_SRC, left).put(DNNL_ARG_WEIGHTS, packedRight).put(DNNL_ARG_DST, result);
        arguments.put(DNNL_ARG_SCRATCHPAD, new memory(plan.scratchpad_desc(), processor));
    }

    static ConvolutionKernel of(engine processor, NativeProducts.Shape shape) {
        try (OneThread ignored = new OneThread()) {
            return OneDnn.kept(() -> new ConvolutionKernel(processor, shape));
        }
    }

    @Override
    public int packedBytes() {
        return packedBytes;
    }

    @Override
    public void pack(ByteBuffer right, ByteBuffer packed) {
        try (OneThread ignored = new OneThread()) {
            plainRight.set_data_handle(new BytePointer(right));
            packedRight.set_data_handle(new BytePointer(packed));
            packing.execute(queue, plainRight, packedRight);
        }
    }

    @Override
    public void multiply(ByteBuffer rows, int tiles, ByteBuffer packed, ByteBuffer out) {
        try (OneThread ignored = new OneThread()) {
            BytePointer from = new BytePointer(rows);
            BytePointer to = new BytePointer(out);
            packedRight.set_data_handle(new BytePointer(packed));
            for (long row = 0; row < (long) tiles * NativeProducts.TILE_ROWS; row += NativeProducts.TILE_ROWS) {
                left.set_data_handle(from.position(row * shape.depth() * shape.valueBytes()));
                result.set_data_handle(to.position(row * shape.width() * Float.BYTES));
                product.execute(queue, arguments);
            }
        }
    }

    private static memory.desc line(int channels, data_type type) {
        return new memory.desc(new long[] {1, channels, 1, NativeProducts.TILE_ROWS}, type, format_tag.nhwc);
    }

    /** Holds oneDNN to the calling thread. ND4J shares that thread's OpenMP setting, so it is put back afterwards. */
    private record OneThread(int before) implements AutoCloseable {

        OneThread() {
            this(OPEN_MP.ompGetMaxThreads());
            OPEN_MP.setOmpNumThreads(1);
        }

        @Override
        public void close() {
            OPEN_MP.setOmpNumThreads(before);
        }
    }
}
