import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.IntStream;
import org.apache.lucene.document.FeatureField;
import org.apache.lucene.document.KnnFloatVectorField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.KnnFloatVectorQuery;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.util.IOSupplier;
import org.apache.lucene.util.VectorUtil;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.SparseCodes;
import org.psd4j.examples.BundledData;
import org.psd4j.model.Inference;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Training;

/**
 * Search by meaning: a code's active units are its terms in a Lucene index, whose candidates the embeddings re-rank.
 * The arguments are {@code [DOCUMENTS.npy [QUERIES.npy [MODEL]]]}. Without any, the pixels of Fashion-MNIST stand in
 * for embeddings; without queries, the last tenth of the documents are held out; without a model, one is trained.
 */
final class SemanticSearch {
    private static final String FIELD = "code";
    private static final int NEAREST = 10;
    private static final int CANDIDATES = 100;
    private static final int MOST_QUERIES = 1000;

    private SemanticSearch() {}

    /** Finds the rows of the documents nearest to a query. */
    private interface Search {
        int[] nearest(int query) throws IOException;
    }

    public static void main(String[] arguments) throws IOException {
        INDArray all = read(arguments.length > 0 ? open(arguments[0]) : BundledData.fashionTrain());
        int kept = arguments.length > 1 ? all.rows() : all.rows() * 9 / 10;
        int[] everyRow = IntStream.range(0, kept).toArray();
        INDArray documents = all.getRows(everyRow);
        INDArray queries = spread(
                arguments.length > 1
                        ? read(open(arguments[1]))
                        : all.getRows(IntStream.range(kept, all.rows()).toArray()));
        PsdModel model = arguments.length > 2 ? PsdModel.load(Path.of(arguments[2])) : train(documents);

        INDArray unitDocuments = documents.divColumnVector(documents.norm2(1).addi(Float.MIN_NORMAL));
        float[][] vectors = unitDocuments.toFloatMatrix();
        float[][] queryVectors = queries.toFloatMatrix();
        INDArray[] queryRows = Arrays.stream(queryVectors)
                .map(row -> Nd4j.create(new float[][] {row}))
                .toArray(INDArray[]::new);

        Search exact = query ->
                best(unitDocuments.mmul(queryRows[query].transpose()).data().asFloat());
        int[][] truth = run(exact, queries.rows());
        try (Directory index =
                        timed("Coding and indexing", () -> index(model.sparseCodes(documents, Inference.PREDICTOR)));
                DirectoryReader reader = DirectoryReader.open(index);
                Directory graph = timed("Building HNSW", () -> hnsw(vectors));
                DirectoryReader graphReader = DirectoryReader.open(graph)) {
            IndexSearcher searcher = new IndexSearcher(reader);
            Search codes = query -> search(searcher, model, queryRows[query], NEAREST);
            Search reranked =
                    query -> rank(search(searcher, model, queryRows[query], CANDIDATES), vectors, queryVectors[query]);
            System.out.printf("%d documents, and %d queries one at a time%n", kept, queries.rows());
            report("Exact, by ND4J", exact, truth);
            report("Exact, by a loop", query -> rank(everyRow, vectors, queryVectors[query]), truth);
            report("Codes in Lucene", codes, truth);
            report("Their best " + CANDIDATES + ", re-ranked", reranked, truth);
            IndexSearcher graphSearcher = new IndexSearcher(graphReader);
            Search hnsw = query -> Arrays.stream(graphSearcher.search(
                                    new KnnFloatVectorQuery(FIELD, queryVectors[query], CANDIDATES), NEAREST)
                            .scoreDocs)
                    .mapToInt(hit -> hit.doc)
                    .toArray();
            report("Lucene's HNSW", hnsw, truth);
        }
    }

    private static Directory timed(String name, IOSupplier<Directory> build) throws IOException {
        long start = System.nanoTime();
        Directory index = build.get();
        System.out.printf("%s took %.1f s%n", name, (System.nanoTime() - start) / 1e9);
        return index;
    }

    /** Lucene's own index of dense vectors, which is what one would otherwise use. It is kept in one segment. */
    private static Directory hnsw(float[][] vectors) throws IOException {
        Directory index = new ByteBuffersDirectory();
        try (IndexWriter writer = new IndexWriter(
                index,
                new IndexWriterConfig().setMergePolicy(NoMergePolicy.INSTANCE).setRAMBufferSizeMB(1024))) {
            for (float[] vector : vectors) {
                writer.addDocument(List.of(
                        new KnnFloatVectorField(FIELD, vector, VectorSimilarityFunction.MAXIMUM_INNER_PRODUCT)));
            }
        }
        return index;
    }

    private static PsdModel train(INDArray documents) {
        int units = Math.max(64, Math.min(2048, documents.rows() / 10));
        return new Training()
                .adjust(model -> model.units(units).active(32).rounds(1).nonNegative(true))
                .epochs(4)
                .run(Samples.of(documents))
                .model();
    }

    /** Codes get unit length, so that Lucene's sum over the terms shared with a query ranks by their cosine. */
    private static Directory index(SparseCodes codes) throws IOException {
        Directory index = new ByteBuffersDirectory();
        // Without merges, Lucene's document numbers stay the rows. A lasting index would store an id.
        try (IndexWriter writer =
                new IndexWriter(index, new IndexWriterConfig().setMergePolicy(NoMergePolicy.INSTANCE))) {
            for (int row = 0; row < codes.rows(); row++) {
                writer.addDocument(terms(codes, row).stream()
                        .map(term -> new FeatureField(FIELD, term.name(), term.weight()))
                        .toList());
            }
        }
        return index;
    }

    private static int[] search(IndexSearcher searcher, PsdModel model, INDArray query, int count) throws IOException {
        BooleanQuery.Builder any = new BooleanQuery.Builder();
        for (Term term : terms(model.sparseCodes(query, Inference.PREDICTOR), 0)) {
            any.add(FeatureField.newLinearQuery(FIELD, term.name(), term.weight()), BooleanClause.Occur.SHOULD);
        }
        return Arrays.stream(searcher.search(any.build(), count).scoreDocs)
                .mapToInt(hit -> hit.doc)
                .toArray();
    }

    private record Term(String name, float weight) {}

    /** Lucene's weights must be positive, so each sign of a unit is a term of its own. */
    private static List<Term> terms(SparseCodes codes, int row) {
        int[] units = codes.indices(row);
        float[] values = codes.values(row);
        float length = (float) Math.sqrt(VectorUtil.dotProduct(values, values));
        List<Term> terms = new ArrayList<>();
        for (int i = 0; i < units.length; i++) {
            terms.add(new Term((values[i] > 0 ? "+" : "-") + units[i], Math.abs(values[i]) / length));
        }
        return terms;
    }

    /** Returns the nearest of these rows by their dense vectors. */
    private static int[] rank(int[] rows, float[][] vectors, float[] query) {
        float[] scores = new float[rows.length];
        for (int i = 0; i < rows.length; i++) {
            scores[i] = VectorUtil.dotProduct(vectors[rows[i]], query);
        }
        return Arrays.stream(best(scores)).map(i -> rows[i]).toArray();
    }

    /** Returns the places of the highest scores. */
    private static int[] best(float[] scores) {
        PriorityQueue<Integer> kept = new PriorityQueue<>(Comparator.comparingDouble(place -> scores[place]));
        for (int place = 0; place < scores.length; place++) {
            if (kept.size() < NEAREST) {
                kept.add(place);
            } else if (scores[place] > scores[kept.element()]) {
                kept.remove();
                kept.add(place);
            }
        }
        return kept.stream().mapToInt(Integer::intValue).toArray();
    }

    private static void report(String name, Search search, int[][] truth) throws IOException {
        run(search, truth.length); // lets the JIT compile it
        long start = System.nanoTime();
        int[][] found = run(search, truth.length);
        double milliseconds = (System.nanoTime() - start) / 1e6 / truth.length;
        double recall = IntStream.range(0, truth.length)
                .mapToDouble(query -> Arrays.stream(truth[query])
                                .filter(row -> Arrays.stream(found[query]).anyMatch(other -> other == row))
                                .count()
                        / (double) truth[query].length)
                .average()
                .orElseThrow();
        System.out.printf("%-26s recall@%d %5.1f%% %7.2f ms a query%n", name, NEAREST, 100 * recall, milliseconds);
    }

    private static int[][] run(Search search, int queries) throws IOException {
        int[][] found = new int[queries][];
        for (int query = 0; query < queries; query++) {
            found[query] = search.nearest(query);
        }
        return found;
    }

    /** Takes evenly spaced rows, since a file is often sorted by topic. */
    private static INDArray spread(INDArray rows) {
        int count = Math.min(MOST_QUERIES, rows.rows());
        return rows.getRows(IntStream.range(0, count)
                .map(i -> (int) ((long) i * rows.rows() / count))
                .toArray());
    }

    private static Samples open(String file) throws IOException {
        return new DataReader().open(Path.of(file));
    }

    private static INDArray read(Samples samples) {
        try (samples) {
            return samples.readAll().reshape(samples.size(), -1);
        }
    }
}
