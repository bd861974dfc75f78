package org.psd4j.zoo;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.zip.Adler32;
import org.psd4j.model.PsdModel;

/** The models that ship inside this jar. They take pixels from 0 to 255; docs/zoo.md has their cards. */
public enum Pretrained {
    NATURAL_ONE_STAGE(Architecture.ONE_STAGE, 2064924175L, "The paper's features, for grey photographs"),
    NATURAL_TWO_STAGE(Architecture.TWO_STAGE, 3338779484L, "Two-stage features, for grey photographs"),
    MNIST(Architecture.SMALL_IMAGE, 1466592730L, "A classifier of handwritten digits"),
    NATURAL_MULTI_PATH(Architecture.MULTI_PATH, 2943386042L, "The most accurate features, for colour photographs");

    private final Architecture architecture;
    private final long checksum;
    private final String description;

    Pretrained(Architecture architecture, long checksum, String description) {
        this.architecture = architecture;
        this.checksum = checksum;
        this.description = description;
    }

    /** {@return the model whose {@link #toString} is this name, if there is one} */
    public static Optional<Pretrained> named(String name) {
        return Arrays.stream(values())
                .filter(model -> model.toString().equals(name))
                .findFirst();
    }

    /** {@return the architecture that the weights belong to} */
    public Architecture architecture() {
        return architecture;
    }

    /** {@return one line on what the model is for} */
    public String description() {
        return description;
    }

    /**
     * {@return the model, loaded from the classpath}
     *
     * @throws IOException if its Adler-32 sum, which DL4J's zoo also checks, is wrong
     */
    public PsdModel load() throws IOException {
        byte[] bytes;
        try (InputStream in = location().openStream()) {
            bytes = in.readAllBytes();
        }
        Adler32 sum = new Adler32();
        sum.update(bytes);
        if (sum.getValue() != checksum) {
            throw new IOException("The weights of %s are damaged: their checksum is %d, not %d."
                    .formatted(this, sum.getValue(), checksum));
        }
        return PsdModel.load(new ByteArrayInputStream(bytes));
    }

    /** Returns the name as the command line spells it, such as {@code natural-two-stage}. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    URL location() {
        return Objects.requireNonNull(
                Pretrained.class.getResource(this + ".zip"), () -> "The jar has no weights for " + this + ".");
    }

    long checksum() {
        return checksum;
    }
}
