package org.psd4j.onednn.internal;

import java.util.function.Supplier;
import org.bytedeco.dnnl.engine;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.PointerScope;
import org.psd4j.spi.NativeProducts;
import org.psd4j.spi.NativeProducts.Kernel;
import org.psd4j.spi.NativeProducts.Shape;

/** Products by oneDNN. Making one loads the library. */
public final class OneDnn implements NativeProducts {

    private final engine processor;

    /** For {@code ServiceLoader}. */
    public OneDnn() {
        String platform = Loader.Detector.getPlatform();
        if (!platform.equals("linux-x86_64")) {
            throw new UnsupportedOperationException("psd-onednn runs on linux-x86_64, and this is " + platform);
        }
        processor = kept(() -> new engine(engine.kind.cpu, 0));
    }

    /** Makes native objects that stay cached, which a {@code PointerScope} of the caller's would otherwise free. */
    @SuppressWarnings("unchecked") // JavaCPP declares a generic varargs constructor without marking it safe.
    static <T> T kept(Supplier<T> maker) {
        try (PointerScope scope = new PointerScope()) {
            scope.extend();
            return maker.get();
        }
    }

    @Override
    public String name() {
        return "onednn";
    }

    @Override
    public Kernel kernel(Shape shape) {
        return ConvolutionKernel.of(processor, shape);
    }
}
