package org.psd4j.zoo.job;

import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.function.FailableConsumer;
import org.nd4j.shade.jackson.databind.ObjectMapper;

/** Fills one of the self-contained pages beside this class with data. */
final class Page {
    private static final int LONGEST_TEXT = 300;
    private static final ObjectMapper JSON = new ObjectMapper();

    private Page() {}

    /** Writes a page, with the JSON that {@code data} writes in its one gap. */
    static void write(Path file, String name, FailableConsumer<Writer, IOException> data) throws IOException {
        String[] page = IOUtils.toString(Objects.requireNonNull(Page.class.getResource(name)), StandardCharsets.UTF_8)
                .split("@REPORT@", 2);
        ResultCsv.writeText(file, out -> {
            out.write(page[0]);
            data.accept(out);
            out.write(page[1]);
        });
    }

    /** Counts code points, since half of a surrogate pair cannot be written. */
    static String cut(String text) {
        return text.codePointCount(0, text.length()) <= LONGEST_TEXT
                ? text
                : text.substring(0, text.offsetByCodePoints(0, LONGEST_TEXT)) + "…";
    }

    /** Returns JSON that can neither end its script element nor open a comment in it. */
    static String inert(Object value) throws IOException {
        return JSON.writeValueAsString(value).replace("<", "\\u003c");
    }
}
