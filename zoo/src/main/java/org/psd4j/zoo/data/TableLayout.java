package org.psd4j.zoo.data;

import java.io.IOException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.psd4j.model.Columns;
import org.psd4j.zoo.data.TableHeader.Index;

/** Works out what each of a table's columns is for. */
final class TableLayout {
    private static final int NAMES_LISTED = 20;

    private final TableHeader header;
    private final Request request;

    private TableLayout(TableHeader header, Request request) {
        this.header = header;
        this.request = request;
    }

    /** Returns the roles of the columns, in the file's order. Those that a model knows get the model's names. */
    static Columns of(TableHeader header, Request request) throws IOException {
        TableLayout layout = new TableLayout(header, request);
        Columns trained = request.trainedColumns();
        return trained == null ? layout.asRequested() : layout.asTrained(trained);
    }

    /** Returns the place among the names of a column given by its name, in any case, or else by its number, or -1. */
    static int indexOf(List<String> names, String column) {
        if (names.contains(column)) {
            return names.indexOf(column);
        }
        List<String> alike =
                names.stream().filter(name -> key(name).equals(key(column))).toList();
        if (alike.size() == 1) {
            return names.indexOf(alike.get(0));
        }
        int number = column.matches("\\d{1,9}") ? Integer.parseInt(column) : 0;
        return number <= names.size() ? number - 1 : -1;
    }

    /** Lists names for a message, and counts those for which there is no room. */
    static String listed(List<String> names) {
        String shown = names.stream()
                .limit(NAMES_LISTED)
                .map(TableNumbers::abbreviated)
                .collect(Collectors.joining(", "));
        return names.size() > NAMES_LISTED ? shown + " and " + (names.size() - NAMES_LISTED) + " more" : shown;
    }

    private Columns asRequested() throws IOException {
        List<String> names = header.names();
        String label = request.label() == null ? null : find(names, request.label());
        List<String> ids = findAll(names, request.ids());
        List<String> ignored = findAll(names, request.ignored());
        String first = names.get(0);
        if (header.index() != Index.NONE && !first.equals(label) && !ids.contains(first) && !ignored.contains(first)) {
            ids.add(0, first);
            request.warnings()
                    .accept("%s: the first column has no name, and is taken for the rows' ids, not for a feature."
                            .formatted(header.source()));
        }
        return new Columns(names, header.named(), label, ids, ignored);
    }

    /** Matches by name when both tables have names, and otherwise by position. */
    private Columns asTrained(Columns trained) throws IOException {
        List<String> names = header.named() && trained.named() ? byName(trained) : byPosition(trained);
        Set<String> present = Set.copyOf(names);
        Set<String> features = Set.copyOf(trained.features());
        for (String feature : trained.features()) {
            if (!present.contains(feature)) {
                throw new IOException("%s, line %d has no column \"%s\", which the model needs. Its columns are %s."
                        .formatted(header.source(), header.lastLine(), feature, listed(header.names())));
            }
        }
        String label = request.label() != null
                ? notAFeature(find(names, request.label()), features, "the label")
                : trained.label() != null && present.contains(trained.label()) ? trained.label() : null;
        List<String> ignored = new ArrayList<>();
        for (String column : findPresent(names, request.ignored())) {
            ignored.add(notAFeature(column, features, "ignored"));
        }
        List<String> wantedIds = new ArrayList<>(trained.ids());
        for (String column : findPresent(names, request.ids())) {
            wantedIds.add(notAFeature(column, features, "an id"));
        }
        if (header.index() == Index.NO_NAME && !trained.names().contains(names.get(0))) {
            wantedIds.add(0, names.get(0));
        }
        List<String> ids = wantedIds.stream()
                .filter(name -> present.contains(name) && !ignored.contains(name))
                .distinct()
                .toList();
        List<String> rest = names.stream()
                .filter(name -> !features.contains(name) && !ids.contains(name) && !name.equals(label))
                .toList();
        return new Columns(names, header.named(), label, ids, rest);
    }

    /** Gives the model's spelling to each name that differs from one of the model's, and only one, by its case. */
    private List<String> byName(Columns trained) {
        Set<String> known = Set.copyOf(trained.names());
        Set<String> present = Set.copyOf(header.names());
        Map<String, List<String>> absent = trained.names().stream()
                .filter(name -> !present.contains(name))
                .collect(Collectors.groupingBy(TableLayout::key));
        Map<String, List<String>> unknown = header.names().stream()
                .filter(name -> !known.contains(name))
                .collect(Collectors.groupingBy(TableLayout::key));
        return header.names().stream()
                .map(name -> {
                    List<String> wanted = absent.getOrDefault(key(name), List.of());
                    return wanted.size() == 1 && List.of(name).equals(unknown.get(key(name))) ? wanted.get(0) : name;
                })
                .toList();
    }

    /** Takes the training table's columns: all of them, all but the label, or the features alone. */
    private List<String> byPosition(Columns trained) throws IOException {
        List<String> unlabelled = trained.names().stream()
                .filter(name -> !name.equals(trained.label()))
                .toList();
        List<List<String>> layouts = List.of(trained.names(), unlabelled, trained.features());
        String first = header.names().get(0);
        Stream<List<String>> indexed =
                header.index() == Index.NONE || trained.ids().contains("1")
                        ? Stream.empty()
                        : layouts.stream()
                                .map(layout -> Stream.concat(Stream.of(first), layout.stream())
                                        .toList())
                                .filter(layout -> new HashSet<>(layout).size() == layout.size());
        return Stream.concat(indexed, layouts.stream())
                .filter(layout -> layout.size() == header.names().size())
                .findFirst()
                .orElseThrow(() -> new IOException(
                        "%s has %d columns, but the model was trained on %d, of which %d are features: %s."
                                .formatted(
                                        header.source(),
                                        header.names().size(),
                                        trained.names().size(),
                                        trained.features().size(),
                                        listed(trained.features()))));
    }

    private String notAFeature(String column, Set<String> features, String role) throws IOException {
        if (features.contains(column)) {
            throw new IOException(("%s: the column \"%s\" cannot be %s, because the model reads it as a feature."
                            + " Train a model without that feature first.")
                    .formatted(header.source(), column, role));
        }
        return column;
    }

    private List<String> findAll(List<String> names, List<String> wanted) throws IOException {
        List<String> found = new ArrayList<>();
        for (String column : wanted) {
            found.add(find(names, column));
        }
        return found;
    }

    /** A table for a model need not have every column that the training table had, so an absent one is no error. */
    private List<String> findPresent(List<String> names, List<String> wanted) {
        List<String> found = new ArrayList<>();
        for (String column : wanted) {
            int place = placeOf(names, column);
            if (place < 0) {
                request.warnings().accept(absent(column));
            } else {
                found.add(names.get(place));
            }
        }
        return found;
    }

    private String find(List<String> names, String column) throws IOException {
        int place = placeOf(names, column);
        if (place < 0) {
            throw new IOException(absent(column));
        }
        return names.get(place);
    }

    /** A column may be asked for by the file's name for it, or by the model's. */
    private int placeOf(List<String> names, String column) {
        int place = indexOf(header.names(), column);
        return place >= 0 ? place : indexOf(names, column);
    }

    private String absent(String column) {
        return "%s has no column \"%s\"; its columns are %s."
                .formatted(header.source(), column, listed(header.names()));
    }

    /** Returns what all spellings of a name share. A model may know a name with NumPy's "# " before it. */
    private static String key(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFKC)
                .toLowerCase(Locale.ROOT)
                .replaceFirst("^# +", "");
    }
}
