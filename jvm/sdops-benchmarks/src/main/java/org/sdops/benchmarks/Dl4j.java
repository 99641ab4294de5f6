package org.sdops.benchmarks;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.shade.guava.io.MoreFiles;

/**
 * Times a whole step of stock programs on stock ND4J, under the drop-in and on the back end, in alternating JVMs.
 * Arguments pick programs.
 */
public final class Dl4j {
    private static final int ROUNDS = 2;
    /** For this long, the JIT compiler takes much of a core. */
    private static final long WARM_UP_NANOSECONDS = 8_000_000_000L;

    private static final long TIMED_NANOSECONDS = 2_000_000_000L;
    private static final int START_ROUNDS = 7;
    /** JavaCPP has yet to unpack the native code, as in a new container. */
    private static final String COLD = "first result, cold";

    private static final Path COLD_CACHE = Path.of("target/cold-cache");
    /** The jars of stock's native code and of the drop-in. */
    private static final Pattern NOT_FOR_BACKEND =
            Pattern.compile(".*(openblas|nd4j-native-preset|nd4j-native.*linux|sdops-nd4j).*");

    private enum Setup {
        STOCK,
        /** Stock ND4J's two pools can hinder each other, so its best may be on one thread. */
        ONE_THREAD,
        DROP_IN,
        BACKEND
    }

    private record Result(double loss, double milliseconds, double mebibytes) {
        Result best(Result other) {
            return new Result(loss, Math.min(milliseconds, other.milliseconds), Math.max(mebibytes, other.mebibytes));
        }
    }

    private Dl4j() {}

    /** Prints the loss after five steps, the mean time of later ones, and the most memory that the process has had. */
    public static final class Steps {
        private Steps() {}

        public static void main(String[] arguments) throws IOException {
            Nd4j.getRandom().setSeed(1);
            StockPrograms.Program program = StockPrograms.ALL.get(arguments[0]).get();
            for (int i = 0; i < 5; i++) {
                program.step().run();
            }
            double loss = program.loss().getAsDouble();
            meanMilliseconds(program.step(), WARM_UP_NANOSECONDS);
            // A network that has trained on one batch for so long has subnormal weights, which slow both sides down.
            program = StockPrograms.ALL.get(arguments[0]).get();
            program.step().run();
            program.step().run();
            double milliseconds = meanMilliseconds(program.step(), TIMED_NANOSECONDS);
            String peak = Files.readString(Path.of("/proc/self/status"))
                    .split("VmHWM:")[1]
                    .split("kB")[0]
                    .strip();
            System.out.println(loss + " " + milliseconds + " " + Long.parseLong(peak) / 1024);
        }
    }

    /** Prints one small result, and the time since the JVM started. */
    public static final class FirstResult {
        private FirstResult() {}

        public static void main(String[] arguments) {
            double sum = Nd4j.ones(3, 3).mmul(Nd4j.ones(3, 3)).sumNumber().doubleValue();
            long now = System.currentTimeMillis();
            System.out.println(
                    sum + " " + (now - ManagementFactory.getRuntimeMXBean().getStartTime()) + " 0");
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        System.out.println("| ms for a step | Stock | Stock, one thread | Drop-in | Back end | Its ratios"
                + " | Peak MiB: stock; back end | Losses differ by |");
        System.out.println("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |");
        for (String program : arguments.length == 0 ? StockPrograms.ALL.keySet() : List.of(arguments)) {
            compare(program, ROUNDS, Steps.class);
        }
        compare("first result", START_ROUNDS, FirstResult.class);
        compare(COLD, START_ROUNDS, FirstResult.class);
    }

    private static void compare(String program, int rounds, Class<?> main) throws IOException, InterruptedException {
        Map<Setup, Result> results = new EnumMap<>(Setup.class);
        for (int round = 0; round < rounds; round++) {
            for (Setup setup : Setup.values()) {
                results.merge(setup, run(setup, main, program), Result::best);
            }
        }
        Result stock = results.get(Setup.STOCK);
        Result own = results.get(Setup.BACKEND);
        double difference = results.values().stream()
                .mapToDouble(one -> Math.abs(one.loss / stock.loss - 1))
                .max()
                .orElseThrow();
        System.out.print("| " + program);
        results.values().forEach(one -> System.out.printf(Locale.ROOT, " | %.3g", one.milliseconds));
        System.out.printf(
                Locale.ROOT,
                " | %.1f; %.1f | %.0f; %.0f | %.0e |%n",
                stock.milliseconds / own.milliseconds,
                results.get(Setup.ONE_THREAD).milliseconds / own.milliseconds,
                stock.mebibytes,
                own.mebibytes,
                difference);
        if (!(difference < 1e-3)) {
            throw new IllegalStateException("the losses of " + program + " differ");
        }
    }

    private static Result run(Setup setup, Class<?> main, String program) throws IOException, InterruptedException {
        String path = System.getProperty("java.class.path");
        if (setup == Setup.BACKEND) {
            path = Stream.of(path.split(File.pathSeparator))
                    .filter(NOT_FOR_BACKEND.asMatchPredicate().negate())
                    .collect(Collectors.joining(File.pathSeparator, "", File.pathSeparator + "../dist/nd4j/*"));
        }
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                path,
                main.getName(),
                program));
        if (setup == Setup.DROP_IN) {
            command.add(1, "-Dopexec=org.sdops.nd4j.SdopsExecutioner");
        }
        if (COLD.equals(program)) {
            MoreFiles.deleteRecursively(Files.createDirectories(COLD_CACHE));
            command.add(1, "-Dorg.bytedeco.javacpp.cachedir=" + COLD_CACHE);
        }
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        if (setup == Setup.ONE_THREAD) {
            builder.environment().put("OMP_NUM_THREADS", "1");
        }
        Process child = builder.start();
        String output = new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
        if (child.waitFor() != 0) {
            throw new IllegalStateException(program + " failed:\n" + output);
        }
        String[] words = output.substring(output.lastIndexOf('\n') + 1).split(" ");
        return new Result(Double.parseDouble(words[0]), Double.parseDouble(words[1]), Double.parseDouble(words[2]));
    }

    /** Unlike a median, the mean counts the garbage collections. */
    private static double meanMilliseconds(Runnable step, long nanoseconds) {
        long start = System.nanoTime();
        int steps = 0;
        for (; System.nanoTime() - start < nanoseconds; steps++) {
            step.run();
        }
        return (System.nanoTime() - start) / 1e6 / steps;
    }
}
