package org.sdops;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Programs that close nothing, each in a JVM of its own. */
@SuppressWarnings("try")
class UnscopedTest {
    private static final int MILLION = 1 << 20;
    private static final List<Object> HELD = new ArrayList<>();

    private static Variable lossOver(NDArray weights) {
        return new Graph().variable("w", weights).square().sum();
    }

    /** One turn of a loop, on an array of 4 MB. */
    private static Runnable turnOf(String program, NDArray x) {
        return switch (program) {
            case "arrays" -> () -> x.mul(2).add(1).sum();
            case "copies" -> {
                float[] values = new float[MILLION];
                yield () -> NDArray.create(values);
            }
            case "views" -> () -> x.slice(0, 0, 1, 1);
            case "tapes" ->
                () -> {
                    NDArray w = x.dup().requireGradient();
                    w.square().sum().backward();
                    w.gradient().mul(w).sum();
                };
            case "optimisers" -> () -> new Optimizer(lossOver(x), Optimizer.Rule.adam(0.1)).step(Map.of());
            case "plans" -> {
                Graph graph = new Graph();
                Variable start = graph.variable("w", x.slice(0, 0, 2, 1));
                Stream.iterate(start, Variable::tanh)
                        .limit(5000)
                        .reduce((a, b) -> b)
                        .orElseThrow()
                        .rename("z");
                yield () -> graph.prepare(List.of("z"), List.of());
            }
            case "kept" ->
                () -> {
                    try (Scope scope = Scope.open()) {
                        scope.keep(x.mul(2).add(1));
                    }
                };
            case "scoped" ->
                () -> {
                    try (Scope scope = Scope.open()) {
                        Stream.iterate(x, NDArray::neg).limit(50).forEach(NDArray::length);
                    }
                };
            case "held" -> () -> HELD.add(x.dup());
            default -> throw new IllegalArgumentException(program);
        };
    }

    /** Runs a program on so many threads for so many turns each. Prints the peak in MiB, and the full collections. */
    public static void main(String[] arguments) throws IOException {
        Runnable turn = turnOf(arguments[0], NDArray.ones(DataType.FLOAT, MILLION));
        Runnable loop = () ->
                Stream.generate(() -> turn).limit(Long.parseLong(arguments[2])).forEach(Runnable::run);
        CompletableFuture.allOf(Stream.generate(
                                () -> CompletableFuture.runAsync(loop, work -> new Thread(work).start()))
                        .limit(Long.parseLong(arguments[1]))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
        String peak = Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1");
        long collections = ManagementFactory.getGarbageCollectorMXBeans().stream()
                .filter(collector -> collector.getName().equals("G1 Old Generation"))
                .mapToLong(collector -> collector.getCollectionCount())
                .sum();
        int threads = CompletableFuture.supplyAsync(Sdops::threads).join();
        System.out.println(Long.parseLong(peak) / 1024 + " " + collections + " " + threads);
    }

    private record Outcome(long peakMiB, long collections, long threads) {}

    private static Outcome run(String flag, String arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                flag,
                "-cp",
                System.getProperty("java.class.path"),
                UnscopedTest.class.getName()));
        command.addAll(List.of(arguments.split(" ")));
        Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
        String printed = new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
        assertTrue(printed.matches("\\d+ \\d+ \\d+"), printed);
        long[] numbers =
                Stream.of(printed.split(" ")).mapToLong(Long::parseLong).toArray();
        return new Outcome(numbers[0], numbers[1], numbers[2]);
    }

    /** Each drops 1 GB or more. */
    @ParameterizedTest
    @CsvSource({
        "-Xmx256m, arrays 1 400",
        "-XX:+UseG1GC, arrays 16 25",
        "-XX:+DisableExplicitGC, arrays 2 100",
        "-XX:+UseG1GC, views 2 1000000",
        "-XX:+UseG1GC, copies 8 100",
        "-XX:+UseG1GC, tapes 1 100",
        "-XX:+UseG1GC, optimisers 1 100",
        "-XX:+UseG1GC, plans 1 600",
        "-XX:+UseSerialGC, kept 1 300"
    })
    void droppedMemoryIsBounded(String flag, String arguments) throws IOException {
        long peak = run(flag, arguments).peakMiB;
        assertTrue(peak < 650, peak + " MiB");
    }

    @Test
    void scopesPromptNoCollectionAndALiveSetFew() throws IOException {
        assertEquals(0, run("-XX:+UseG1GC", "scoped 1 5").collections);
        long collections = run("-XX:+UseG1GC", "held 1 250").collections;
        assertTrue(collections > 0 && collections < 7, collections + " collections");
    }

    @Test
    void theJvmsProcessorsAreTheDefaultLimitOnThreads() throws IOException {
        assertEquals(1, run("-XX:ActiveProcessorCount=1", "arrays 1 1").threads);
    }
}
