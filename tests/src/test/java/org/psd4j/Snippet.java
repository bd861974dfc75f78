package org.psd4j;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;

/**
 * A Java block of a Markdown page: imports, and then statements. A line such as {@code // Given: INDArray y} declares
 * the variables that it assumes.
 */
record Snippet(String place, String code) {
    private static final Pattern BLOCK = Pattern.compile("```java\\R(.*?)```", Pattern.DOTALL);
    private static final Pattern IMPORT = Pattern.compile("^ *import .*;$", Pattern.MULTILINE);
    private static final Pattern GIVEN = Pattern.compile("// Given: (.*)");

    static List<Snippet> of(Path page) throws IOException {
        String text = Files.readString(page);
        return BLOCK.matcher(text)
                .results()
                .map(block -> new Snippet(
                        page + ":" + text.substring(0, block.start(1)).lines().count(), block.group(1)))
                .toList();
    }

    /**
     * Compiles the snippet into the folder as {@code Example.run}, whose parameters are the given variables.
     *
     * @param result the expression that the method returns
     * @return the compiler's errors, which are empty if it succeeded
     */
    String compile(Path folder, String result) throws IOException {
        String imports =
                IMPORT.matcher(code).results().map(line -> line.group()).collect(Collectors.joining());
        Matcher given = GIVEN.matcher(code);
        Path source = Files.writeString(
                folder.resolve("Example.java"),
                "%s public class Example { public static Object run(%s) throws Exception { %s return %s; } }"
                        .formatted(
                                imports,
                                given.find() ? given.group(1) : "",
                                IMPORT.matcher(code).replaceAll(""),
                                result));
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, null, errors, "-proc:none", "-encoding", "UTF-8", source.toString());
        return status == 0 ? "" : place + ": " + errors.toString(UTF_8);
    }

    @Override
    public String toString() {
        return place;
    }
}
