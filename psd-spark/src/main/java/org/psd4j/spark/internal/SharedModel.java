package org.psd4j.spark.internal;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.PsdModel;

/** A model's file, which becomes a model on first use. Spark keeps one copy of a broadcast value in each executor. */
public final class SharedModel implements Serializable {
    private static final long serialVersionUID = 1;

    private final byte[] file;
    private transient @Nullable PsdModel model;

    public SharedModel(PsdModel model) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            model.save(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        file = out.toByteArray();
    }

    public synchronized PsdModel model() {
        if (model == null) {
            try {
                model = PsdModel.load(new ByteArrayInputStream(file));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return model;
    }
}
