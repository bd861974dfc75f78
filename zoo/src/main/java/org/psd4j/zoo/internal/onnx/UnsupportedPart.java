package org.psd4j.zoo.internal.onnx;

/** Names a layer, vertex, preprocessor or activation that has no export. The caller adds where it is. */
final class UnsupportedPart extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    UnsupportedPart(Object part) {
        super(
                part.getClass().isAnonymousClass()
                        ? part.getClass().getName()
                        : part.getClass().getSimpleName());
    }

    /** For a part that has an export, but not with this setting. */
    UnsupportedPart(Object part, String setting) {
        super(part.getClass().getSimpleName() + " with " + setting);
    }

    /** The error for the user, given the name of the layer or vertex that holds the part. */
    IllegalArgumentException at(String name) {
        return new IllegalArgumentException(
                "%s, at \"%s\", cannot be exported to ONNX. docs/serving.md lists what can."
                        .formatted(getMessage(), name),
                this);
    }
}
