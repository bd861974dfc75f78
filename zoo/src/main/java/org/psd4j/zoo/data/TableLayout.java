package org.psd4j.zoo.data;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.guava.primitives.Ints;
import org.psd4j.model.Columns;
import org.psd4j.zoo.data.TableRecords.Row;

/** Works out whether a table has a header, and what each of its columns is for. */
final class TableLayout {
    private TableLayout() {}

    /**
     * What the user said about a table. Columns are names, or numbers from 1.
     *
     * @param trained the columns that a model was trained on, which override the rest
     */
    record Request(
            @Nullable Boolean header,
            @Nullable String label,
            List<String> ids,
            List<String> ignored,
            @Nullable Columns trained) {}

    /** Returns the roles of the columns in the file. */
    static Columns of(Path file, Row first, @Nullable Row second, Request request) throws IOException {
        boolean named = request.header() != null ? request.header() : looksLikeHeader(file, first, second, request);
        List<String> names = names(file, first, named);
        Columns trained = request.trained();
        if (trained != null) {
            return matched(file, first, names, named, trained, request.label());
        }
        String label = request.label() == null ? null : find(file, names, request.label());
        return new Columns(
                names, named, label, findAll(file, names, request.ids()), findAll(file, names, request.ignored()));
    }

    private static boolean looksLikeHeader(Path file, Row first, @Nullable Row second, Request request)
            throws IOException {
        List<String> cells = first.cells();
        Stream<String> known = request.trained() != null && request.trained().named()
                ? request.trained().names().stream()
                : Stream.of(Stream.ofNullable(request.label()), request.ids().stream(), request.ignored().stream())
                        .flatMap(names -> names);
        if (known.anyMatch(name -> !TableNumbers.isNumber(name)
                && cells.stream().map(Annotations::composed).anyMatch(name::equals))) {
            return true;
        }
        List<String> below = second == null ? cells : second.cells();
        List<String> aboveNumbers = IntStream.range(0, Math.min(cells.size(), below.size()))
                .filter(column -> TableNumbers.isNumber(below.get(column)))
                .mapToObj(cells::get)
                .toList();
        long numbers = aboveNumbers.stream().filter(TableNumbers::isNumber).count();
        if (numbers == 0) {
            return true;
        }
        // pandas heads unnamed columns 0, 1, 2 and so on.
        boolean counting = numbers > 2
                && IntStream.range(0, aboveNumbers.size())
                        .allMatch(i -> aboveNumbers.get(i).equals(Integer.toString(i)));
        if (counting || numbers < aboveNumbers.size()) {
            throw new IOException(
                    "%s, line %d could be a header or a row of data. Say which with --header or --no-header."
                            .formatted(file, first.line()));
        }
        return false;
    }

    private static List<String> names(Path file, Row first, boolean named) throws IOException {
        Set<String> names = new LinkedHashSet<>();
        for (String cell : first.cells()) {
            String name = named && !cell.isEmpty() ? Annotations.composed(cell) : Integer.toString(names.size() + 1);
            if (!names.add(name)) {
                throw new IOException("%s, line %d, column %d: the name \"%s\" is used twice."
                        .formatted(file, first.line(), names.size() + 1, name));
            }
        }
        return List.copyOf(names);
    }

    /** Matches by name when both tables have names, and otherwise by position, with or without the label. */
    private static Columns matched(
            Path file, Row first, List<String> names, boolean named, Columns trained, @Nullable String newLabel)
            throws IOException {
        String label = newLabel != null ? newLabel : trained.label();
        List<String> found = names;
        if (!named || !trained.named()) {
            List<String> unlabelled = trained.names().stream()
                    .filter(name -> !name.equals(trained.label()))
                    .toList();
            found = Stream.of(trained.names(), unlabelled, trained.features())
                    .filter(layout -> layout.size() == names.size())
                    .findFirst()
                    .orElseThrow(() -> new IOException(
                            "%s, line %d has %d columns, but the model was trained on %d, of which %d are features."
                                    .formatted(
                                            file,
                                            first.line(),
                                            names.size(),
                                            trained.names().size(),
                                            trained.features().size())));
        }
        Set<String> present = Set.copyOf(found);
        Set<String> features = Set.copyOf(trained.features());
        for (String feature : trained.features()) {
            if (!present.contains(feature)) {
                throw new IOException("%s, line %d has no column \"%s\", which the model needs."
                        .formatted(file, first.line(), feature));
            }
        }
        String labelHere = newLabel != null
                ? find(file, found, newLabel)
                : label != null && present.contains(label) ? label : null;
        List<String> ids = trained.ids().stream().filter(present::contains).toList();
        List<String> rest = found.stream()
                .filter(name -> !features.contains(name) && !ids.contains(name) && !name.equals(labelHere))
                .toList();
        return new Columns(found, named, labelHere, ids, rest);
    }

    private static List<String> findAll(Path file, List<String> names, List<String> wanted) throws IOException {
        List<String> found = new ArrayList<>();
        for (String column : wanted) {
            found.add(find(file, names, column));
        }
        return found;
    }

    private static String find(Path file, List<String> names, String column) throws IOException {
        if (names.contains(column)) {
            return column;
        }
        Integer number = Ints.tryParse(column);
        if (number != null && number >= 1 && number <= names.size()) {
            return names.get(number - 1);
        }
        String listed =
                String.join(", ", names.subList(0, Math.min(8, names.size()))) + (names.size() > 8 ? " and more" : "");
        throw new IOException("%s has no column \"%s\"; its columns are %s.".formatted(file, column, listed));
    }
}
