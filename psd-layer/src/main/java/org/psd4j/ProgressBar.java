package org.psd4j;

import java.io.PrintStream;
import java.util.Locale;
import org.psd4j.internal.pretrain.Summary;

/** A one-line progress bar. It is written here so that the layer brings no dependency beyond DL4J. */
final class ProgressBar implements PretrainListener {
    private static final int WIDTH = 24;
    private static final long REDRAW_NANOS = 100_000_000;

    private final PrintStream out;
    private final boolean animated;
    private long lastDrawn = System.nanoTime() - REDRAW_NANOS;
    private int drawnLength;

    ProgressBar(PrintStream out, boolean animated) {
        this.out = out;
        this.animated = animated;
    }

    @Override
    public boolean watchesNetwork() {
        return false;
    }

    @Override
    public void onStep(PretrainReport report) {
        if (!animated || System.nanoTime() - lastDrawn < REDRAW_NANOS) {
            return;
        }
        lastDrawn = System.nanoTime();
        Summary at = report.summary();
        int filled = at.stepsPerEpoch() == 0 ? 0 : (int) Math.min(WIDTH, WIDTH * at.step() / at.stepsPerEpoch());
        draw(String.format(
                Locale.ROOT,
                "%s epoch %d/%d [%s%s] step %d, loss %.4g",
                at.layer(),
                at.epoch(),
                at.epochs(),
                "#".repeat(filled),
                "-".repeat(WIDTH - filled),
                at.step(),
                report.loss()));
    }

    @Override
    public void onEpoch(PretrainReport report) {
        draw(report.toString());
        out.println();
        drawnLength = 0;
    }

    private void draw(String line) {
        out.print((animated ? "\r" : "") + line + " ".repeat(Math.max(0, drawnLength - line.length())));
        out.flush();
        drawnLength = line.length();
    }
}
