package org.sdops.langchain4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.onnx.OnnxEmbeddingModel;
import dev.langchain4j.model.embedding.onnx.PoolingMode;
import dev.langchain4j.model.embedding.onnx.allminilml6v2.AllMiniLmL6V2EmbeddingModel;
import dev.langchain4j.model.embedding.onnx.allminilml6v2q.AllMiniLmL6V2QuantizedEmbeddingModel;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.store.embedding.CosineSimilarity;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.Scope;

/** The oracle is LangChain4j's own model on ONNX Runtime. */
class SdopsEmbeddingModelTest {
    private static final List<TextSegment> TEXTS = Stream.of(
                    "A cat sits on the mat.",
                    "Stocks fell sharply on Monday, after a week of gains.",
                    "A kitten lies on a rug, asleep.",
                    "x",
                    "Übermäßige Café-Preise, 東京 und 🙂 [SEP] ##ing",
                    "The river runs through the old town. ".repeat(40),
                    "A cat sits on the mat.")
            .map(TextSegment::from)
            .toList();

    /** Each address on the web that anything in this JVM has tried to open. None is opened. */
    private static final List<String> ATTEMPTS = new CopyOnWriteArrayList<>();

    private static List<String> attemptsOfOurs;
    private static SdopsEmbeddingModel floats;
    private static SdopsEmbeddingModel bytes;

    @BeforeAll
    static void loadWithoutTheWeb() {
        URL.setURLStreamHandlerFactory(protocol -> protocol.startsWith("http") ? new Refusing() : null);
        // The models outlive the scope that they are made in.
        Scope scope = Scope.open();
        try (scope) {
            floats = SdopsEmbeddingModel.allMiniLmL6V2();
            bytes = SdopsEmbeddingModel.allMiniLmL6V2Quantized();
        }
        floats.embedAll(TEXTS);
        attemptsOfOurs = List.copyOf(ATTEMPTS);
    }

    @Test
    void reportsNothingWhereLangChain4jTriesTo() {
        assertEquals(List.of(), attemptsOfOurs);
        assertNull(System.getProperty("RUST_FLAVOR"));
        new AllMiniLmL6V2QuantizedEmbeddingModel().embed("x");
        assertFalse(ATTEMPTS.isEmpty());
    }

    @Test
    void givesLangChain4jsVectorsAndCounts() {
        assertAlike(new AllMiniLmL6V2EmbeddingModel(), floats, 0.999999);
        // One rounding that goes the other way spreads through an int8 model.
        assertAlike(new AllMiniLmL6V2QuantizedEmbeddingModel(), bytes, 0.99);
    }

    @Test
    void loadsFilesAndPoolsTheFirstToken(@TempDir Path folder) throws IOException {
        Path model = copyOf("all-minilm-l6-v2.onnx", folder);
        Path tokenizer = copyOf("all-minilm-l6-v2-tokenizer.json", folder);
        Graph.load(model).save(folder.resolve("exported.onnx"));
        EmbeddingModel theirs = new OnnxEmbeddingModel(folder.resolve("exported.onnx"), tokenizer, PoolingMode.CLS);
        try (SdopsEmbeddingModel ours = new SdopsEmbeddingModel(model, tokenizer, Pooling.CLS)) {
            assertAlike(theirs, ours, 0.999999);
        }
    }

    @Test
    void aVectorDoesNotDependOnItsBatchOrOnOtherCallers() {
        for (EmbeddingModel model : List.of(floats, bytes)) {
            List<Embedding> together = model.embedAll(TEXTS).content();
            IntStream.range(0, 4 * TEXTS.size()).parallel().forEach(call -> {
                int text = call % TEXTS.size();
                assertArrayEquals(
                        together.get(text).vector(),
                        model.embed(TEXTS.get(text)).content().vector(),
                        1e-6f);
            });
        }
    }

    @Test
    void namesWhatIsWrong(@TempDir Path folder) throws IOException {
        Path tokenizer = copyOf("all-minilm-l6-v2-tokenizer.json", folder);
        Graph other = new Graph();
        other.placeholder("pixels", DataType.FLOAT, -1).exp();
        Path model = folder.resolve("other.onnx");
        other.save(model);
        assertRefused("takes [pixels]", () -> new SdopsEmbeddingModel(model, tokenizer, Pooling.MEAN));
        assertRefused("lost.json", () -> new SdopsEmbeddingModel(model, folder.resolve("lost.json"), Pooling.MEAN));
        Path cut = Files.writeString(folder.resolve("cut.json"), "{\"version\":");
        assertRefused("no tokenizer.json", () -> new SdopsEmbeddingModel(model, cut, Pooling.MEAN));
        assertRefused(
                "not on the class path", () -> SdopsEmbeddingModel.fromClassPath("a.onnx", "a.json", Pooling.CLS));
        assertRefused("no tokens", () -> floats.embed("\u200b"));
        assertEquals(List.of(), floats.embedAll(List.of()).content());
    }

    private static void assertAlike(EmbeddingModel theirs, EmbeddingModel ours, double leastCosine) {
        Response<List<Embedding>> expected = theirs.embedAll(TEXTS);
        Response<List<Embedding>> actual = ours.embedAll(TEXTS);
        assertEquals(theirs.dimension(), ours.dimension());
        assertEquals(expected.tokenUsage(), actual.tokenUsage());
        for (int text = 0; text < TEXTS.size(); text++) {
            Embedding own = actual.content().get(text);
            assertTrue(CosineSimilarity.between(expected.content().get(text), own) > leastCosine, "text " + text);
            assertEquals(1, own.vectorAsList().stream().mapToDouble(x -> x * x).sum(), 1e-5);
        }
    }

    private static void assertRefused(String part, Executable call) {
        String message = assertThrows(RuntimeException.class, call).getMessage();
        assertTrue(message.contains(part), message);
    }

    private static Path copyOf(String resource, Path folder) throws IOException {
        try (InputStream stream = ClassLoader.getSystemResourceAsStream(resource)) {
            Files.copy(stream, folder.resolve(resource));
        }
        return folder.resolve(resource);
    }

    private static final class Refusing extends URLStreamHandler {
        @Override
        protected URLConnection openConnection(URL url) throws IOException {
            ATTEMPTS.add(url.toString());
            throw new IOException("the tests open no connection");
        }

        @Override
        protected URLConnection openConnection(URL url, Proxy proxy) throws IOException {
            return openConnection(url);
        }
    }
}
