package org.sdops.langchain4j;

import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.model.output.TokenUsage;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.sdops.Graph;
import org.sdops.Scope;
import org.sdops.Sdops;
import org.sdops.SdopsException;

/**
 * Turns texts into vectors of length 1, with a BERT-like ONNX model. It takes the place of LangChain4j's models on ONNX
 * Runtime, and gives their vectors. Any number of threads may share one.
 */
public final class SdopsEmbeddingModel implements EmbeddingModel, AutoCloseable {
    /** Enough rows for the matrix products to run at full speed, and few enough for a layer to stay in the cache. */
    private static final int TOKENS_IN_BATCH = 256;

    private final Tokenizer tokenizer;
    private final Encoder encoder;
    private final int dimension;
    private final boolean takesBatches;

    /** From an ONNX model or a graph file, and the model's tokenizer.json. */
    public SdopsEmbeddingModel(Path model, Path tokenizer, Pooling pooling) {
        this(() -> Graph.load(model), () -> Files.readString(tokenizer), pooling);
    }

    private SdopsEmbeddingModel(Source<Graph> model, Source<String> json, Pooling pooling) {
        Scope scope = Scope.open();
        try (scope) {
            tokenizer = new Tokenizer(json.read());
            encoder = new Encoder(model.read(), Objects.requireNonNull(pooling));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        long[] sample = tokenizer.idsOf("A short text.");
        float[] alone = encoder.encode(List.<long[]>of(sample))[0];
        dimension = alone.length;
        takesBatches = keepsVectorInBatch(sample, alone);
    }

    /** In place of AllMiniLmL6V2EmbeddingModel, whose jar has the model. */
    public static SdopsEmbeddingModel allMiniLmL6V2() {
        return fromClassPath("all-minilm-l6-v2.onnx", "all-minilm-l6-v2-tokenizer.json", Pooling.MEAN);
    }

    /** In place of AllMiniLmL6V2QuantizedEmbeddingModel, whose jar has the model. */
    public static SdopsEmbeddingModel allMiniLmL6V2Quantized() {
        return fromClassPath("all-minilm-l6-v2-q.onnx", "all-minilm-l6-v2-q-tokenizer.json", Pooling.MEAN);
    }

    /** From two resources, as each of LangChain4j's model jars has them. */
    public static SdopsEmbeddingModel fromClassPath(String model, String tokenizer, Pooling pooling) {
        Source<Graph> graph = () -> {
            try (InputStream stream = resource(model)) {
                return Graph.load(stream, Graph.Format.ONNX);
            }
        };
        Source<String> json = () -> {
            try (InputStream stream = resource(tokenizer)) {
                return new String(stream.readAllBytes(), StandardCharsets.UTF_8);
            }
        };
        return new SdopsEmbeddingModel(graph, json, pooling);
    }

    @Override
    public int dimension() {
        return dimension;
    }

    @Override
    public Response<List<Embedding>> embedAll(List<TextSegment> segments) {
        List<long[]> texts = segments.parallelStream().map(this::idsOf).toList();
        int tokens = texts.stream().mapToInt(ids -> ids.length).sum();
        int threads = Sdops.threads();
        Queue<List<Integer>> batches =
                new ConcurrentLinkedQueue<>(Batches.of(texts, takesBatches ? TOKENS_IN_BATCH : 0));
        Embedding[] embeddings = new Embedding[texts.size()];
        // Threads that have a batch each never wait for one another, as those of one batch do after every op.
        int workers = Math.min(threads, batches.size());
        IntStream.range(0, workers).parallel().forEach(worker -> work(batches, texts, embeddings, threads / workers));
        return Response.from(List.of(embeddings), new TokenUsage(tokens - texts.size() * tokenizer.specialTokens()));
    }

    /** Frees the model's native memory now, and not at a later garbage collection. */
    @Override
    public void close() {
        encoder.close();
    }

    private void work(Queue<List<Integer>> batches, List<long[]> texts, Embedding[] embeddings, int threads) {
        int before = Sdops.setLocalThreads(threads);
        try {
            for (List<Integer> batch = batches.poll(); batch != null; batch = batches.poll()) {
                float[][] vectors =
                        encoder.encode(batch.stream().map(texts::get).toList());
                for (int row = 0; row < vectors.length; row++) {
                    embeddings[batch.get(row)] = Embedding.from(vectors[row]);
                }
            }
        } finally {
            Sdops.setLocalThreads(before);
        }
    }

    private long[] idsOf(TextSegment segment) {
        long[] ids = tokenizer.idsOf(segment.text());
        if (ids.length == tokenizer.specialTokens()) {
            throw new IllegalArgumentException("cannot embed a text that has no tokens");
        }
        return ids;
    }

    /**
     * Whether a text's vector stays the same beside another text. It does not in an int8 model, which takes one scale
     * for a whole tensor. Such a model gets each text alone.
     */
    private boolean keepsVectorInBatch(long[] sample, float[] alone) {
        long[] other = tokenizer.idsOf("Another one, of 12 or more tokens: it is longer, and unlike the first!");
        try {
            float[] beside = encoder.encode(List.of(sample, other))[0];
            return IntStream.range(0, alone.length).allMatch(i -> Math.abs(beside[i] - alone[i]) < 1e-5);
        } catch (SdopsException batchOfFixedSize) {
            return false;
        }
    }

    private static InputStream resource(String name) {
        ClassLoader loader = Objects.requireNonNullElse(
                Thread.currentThread().getContextClassLoader(), SdopsEmbeddingModel.class.getClassLoader());
        InputStream stream = loader.getResourceAsStream(name);
        if (stream == null) {
            throw new IllegalArgumentException(name + " is not on the class path; add the jar of its model");
        }
        return stream;
    }

    private interface Source<T> {
        T read() throws IOException;
    }
}
