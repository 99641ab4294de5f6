package org.sdops.benchmarks;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.nd4j.linalg.factory.Nd4j;

/** Times a whole step of stock programs with the drop-in and without, in alternating JVMs. Arguments pick programs. */
public final class DropIn {
    private static final int ROUNDS = 2;
    /** For this long, the JIT compiler takes much of a core. */
    private static final long WARM_UP_NANOSECONDS = 8_000_000_000L;

    private static final long TIMED_NANOSECONDS = 2_000_000_000L;

    private record Result(double loss, double milliseconds) {}

    private DropIn() {}

    /** What each JVM runs. It prints the loss after five steps, and the median time of later ones. */
    public static final class Child {
        private Child() {}

        public static void main(String[] arguments) {
            Nd4j.getRandom().setSeed(1);
            StockPrograms.Program program = StockPrograms.ALL.get(arguments[0]).get();
            for (int i = 0; i < 5; i++) {
                program.step().run();
            }
            double loss = program.loss().getAsDouble();
            medianMilliseconds(program.step(), WARM_UP_NANOSECONDS);
            // A network that has trained on one batch for so long has subnormal weights, which slow both sides down.
            program = StockPrograms.ALL.get(arguments[0]).get();
            System.out.println(loss + " " + medianMilliseconds(program.step(), TIMED_NANOSECONDS));
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        System.out.println("| ms for a step | Stock | Stock, one thread | With sdops | Ratios | Losses differ by |");
        System.out.println("| --- | ---: | ---: | ---: | ---: | ---: |");
        for (String program : arguments.length == 0 ? StockPrograms.ALL.keySet() : List.of(arguments)) {
            double stock = Double.POSITIVE_INFINITY;
            double alone = Double.POSITIVE_INFINITY;
            double ours = Double.POSITIVE_INFINITY;
            double difference = 0;
            for (int round = 0; round < ROUNDS; round++) {
                Result without = run(program, Map.of());
                Result with = run(program, Map.of(), "-Dopexec=org.sdops.nd4j.SdopsExecutioner");
                // Stock ND4J's two pools can hinder each other, so its best may be on one thread.
                alone = Math.min(alone, run(program, Map.of("OMP_NUM_THREADS", "1")).milliseconds);
                stock = Math.min(stock, without.milliseconds);
                ours = Math.min(ours, with.milliseconds);
                difference = Math.max(difference, Math.abs(with.loss / without.loss - 1));
            }
            String row = "| %s | %.3f | %.3f | %.3f | %.1f; %.1f | %.0e |%n";
            System.out.printf(Locale.ROOT, row, program, stock, alone, ours, stock / ours, alone / ours, difference);
            if (!(difference < 1e-3)) {
                throw new IllegalStateException("the losses of " + program + " differ");
            }
        }
    }

    private static Result run(String program, Map<String, String> environment, String... flags)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(flags));
        command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Child.class.getName(), program));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(environment);
        Process child = builder.start();
        String output = new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
        if (child.waitFor() != 0) {
            throw new IllegalStateException(program + " failed:\n" + output);
        }
        String[] words = output.substring(output.lastIndexOf('\n') + 1).split(" ");
        return new Result(Double.parseDouble(words[0]), Double.parseDouble(words[1]));
    }

    private static double medianMilliseconds(Runnable step, long nanoseconds) {
        List<Long> times = new ArrayList<>();
        for (long end = System.nanoTime() + nanoseconds; System.nanoTime() < end; ) {
            long start = System.nanoTime();
            step.run();
            times.add(System.nanoTime() - start);
        }
        times.sort(null);
        return times.get(times.size() / 2) / 1e6;
    }
}
