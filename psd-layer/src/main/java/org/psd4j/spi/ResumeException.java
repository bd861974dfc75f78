package org.psd4j.spi;

/** A checkpoint belongs to another run. The network is as it was. */
public final class ResumeException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    public ResumeException(String message) {
        super(message);
    }
}
