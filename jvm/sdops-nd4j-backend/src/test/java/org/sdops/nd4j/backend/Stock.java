package org.sdops.nd4j.backend;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.AbstractMap;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationUtils;
import org.nd4j.linalg.factory.Nd4j;

/** Runs cases on stock ND4J, in a JVM of its own. A case that kills that JVM has failed, and another JVM goes on. */
final class Stock {
    private Stock() {}

    /** The command of a JVM with this test's class path, less the back end and with stock's native code. */
    static List<String> command(Class<?> main, String... arguments) {
        String backend = SdopsBackend.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .getPath();
        String path = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !Path.of(entry).equals(Path.of(backend)))
                .collect(Collectors.joining(File.pathSeparator, "", File.pathSeparator + "target/stock/*"));
        return Jvm.command(
                path, List.of("-XX:+SuppressFatalErrorMessage", "-XX:-CreateCoredumpOnCrash"), main, arguments);
    }

    /** By the cases' ids. */
    static Map<String, Outcome> outcomesOf(Class<? extends Supplier<Stream<Case>>> cases, Path folder)
            throws IOException, InterruptedException {
        Path file = folder.resolve(cases.getSimpleName());
        Files.deleteIfExists(file);
        for (int known = -1; ; ) {
            ProcessBuilder builder = new ProcessBuilder(command(Stock.class, cases.getName(), file.toString()))
                    .redirectErrorStream(true)
                    .redirectOutput(folder.resolve("stock.log").toFile());
            // Stock's two pools hinder each other.
            builder.environment().put("OMP_NUM_THREADS", "1");
            boolean isDone = builder.start().waitFor() == 0;
            Map<String, Outcome> outcomes = read(file);
            if (isDone) {
                return outcomes;
            }
            if (outcomes.size() == known) {
                throw new IllegalStateException(
                        "Stock does not start: " + Files.readString(folder.resolve("stock.log")));
            }
            known = outcomes.size();
        }
    }

    /** The file has pairs of an id and an outcome. A later one replaces an earlier. */
    private static Map<String, Outcome> read(Path file) throws IOException {
        Map<String, Outcome> outcomes = new HashMap<>();
        try (InputStream bytes =
                new ByteArrayInputStream(Files.exists(file) ? Files.readAllBytes(file) : new byte[0])) {
            while (bytes.available() > 0) {
                Map.Entry<String, Outcome> entry = SerializationUtils.deserialize(bytes);
                outcomes.put(entry.getKey(), entry.getValue());
            }
        }
        return outcomes;
    }

    private static void write(Path file, String id, Outcome outcome) throws IOException {
        Files.write(
                file,
                SerializationUtils.serialize(new AbstractMap.SimpleEntry<>(id, outcome)),
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }

    /** The arguments are the class of the cases, and the file. */
    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        if (!Nd4j.getBackend().getClass().getSimpleName().equals("CpuBackend")) {
            throw new IllegalStateException("This is not stock ND4J, but " + Nd4j.getBackend());
        }
        Path file = Path.of(arguments[1]);
        Set<String> begun = read(file).keySet();
        Supplier<?> cases = (Supplier<?>)
                Class.forName(arguments[0]).getDeclaredConstructor().newInstance();
        // Empty arrays come last, since some of stock's ops write beyond them.
        for (Case one : ((Stream<?>) cases.get())
                .map(Case.class::cast)
                .sorted(Comparator.comparing(Case::layout))
                .toList()) {
            if (one.id().equals(one.stockId(one.type())) && !begun.contains(one.id()) && !Differences.killsStock(one)) {
                write(file, one.id(), Outcome.failed(Differences.DIED));
                write(file, one.id(), one.run());
            }
        }
        Runtime.getRuntime().halt(0);
    }
}
