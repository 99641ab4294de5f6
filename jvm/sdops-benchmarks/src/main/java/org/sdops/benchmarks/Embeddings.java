package org.sdops.benchmarks;

import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.onnx.allminilml6v2.AllMiniLmL6V2EmbeddingModel;
import dev.langchain4j.model.embedding.onnx.allminilml6v2q.AllMiniLmL6V2QuantizedEmbeddingModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.sdops.langchain4j.SdopsEmbeddingModel;

/** Texts a second in embedAll, on LangChain4j's own models and on sdops. The argument is a file of English text. */
public final class Embeddings {
    private static final int ROUNDS = 3;
    private static final long ROUND_NANOSECONDS = 1_500_000_000L;
    /** Long enough for the other model's threads to stop spinning. */
    private static final long PAUSE_MILLISECONDS = 300;

    private record Workload(String name, int textsInCall, int fewestWords, int mostWords) {}

    private static final List<Workload> WORKLOADS = List.of(
            new Workload("256 sentences", 256, 5, 25),
            new Workload("16 sentences", 16, 5, 25),
            new Workload("64 paragraphs", 64, 40, 110),
            new Workload("1 query", 1, 3, 12));

    private Embeddings() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        // LangChain4j's tokenizer would report its start.
        System.setProperty("ai.djl.offline", "true");
        List<String> words =
                List.of(Files.readString(Path.of(arguments[0])).strip().split("\\s+"));
        System.out.println("| Model | A call has | Tokens a text | LangChain4j | sdops | Ratio |");
        compare("float32", new AllMiniLmL6V2EmbeddingModel(), SdopsEmbeddingModel.allMiniLmL6V2(), words);
        compare(
                "int8",
                new AllMiniLmL6V2QuantizedEmbeddingModel(),
                SdopsEmbeddingModel.allMiniLmL6V2Quantized(),
                words);
    }

    private static void compare(String name, EmbeddingModel stock, EmbeddingModel ours, List<String> words)
            throws InterruptedException {
        for (Workload workload : WORKLOADS) {
            double[][] rates = new double[2][ROUNDS];
            for (int round = 0; round < ROUNDS; round++) {
                rates[0][round] = textsPerSecond(stock, workload, words, new Random(round));
                rates[1][round] = textsPerSecond(ours, workload, words, new Random(round));
            }
            double theirs = Arrays.stream(rates[0]).max().orElseThrow();
            double own = Arrays.stream(rates[1]).max().orElseThrow();
            List<TextSegment> sample =
                    draw(new Workload("", 100, workload.fewestWords, workload.mostWords), words, new Random(0));
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %s | %d | %.0f | %.0f | %.2f |%n",
                    name,
                    workload.name,
                    ours.embedAll(sample).tokenUsage().inputTokenCount() / sample.size(),
                    theirs,
                    own,
                    own / theirs);
        }
    }

    /** Each call has new texts, and so new shapes. */
    private static double textsPerSecond(EmbeddingModel model, Workload workload, List<String> words, Random random)
            throws InterruptedException {
        Thread.sleep(PAUSE_MILLISECONDS);
        long start = System.nanoTime();
        long texts = 0;
        while (System.nanoTime() - start < ROUND_NANOSECONDS) {
            texts += model.embedAll(draw(workload, words, random)).content().size();
        }
        return texts * 1e9 / (System.nanoTime() - start);
    }

    private static List<TextSegment> draw(Workload workload, List<String> words, Random random) {
        List<TextSegment> texts = new ArrayList<>();
        while (texts.size() < workload.textsInCall) {
            int count = random.nextInt(workload.fewestWords, workload.mostWords + 1);
            int first = random.nextInt(words.size() - count);
            texts.add(TextSegment.from(String.join(" ", words.subList(first, first + count))));
        }
        return texts;
    }
}
