package org.sdops.nd4j;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.bytedeco.javacpp.Loader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Broadcast;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** What a program logs, and that it runs on, whether or not the native code loads. */
class LoadingTest {
    @TempDir
    private Path folder;

    /** A call of each kind. */
    public static void main(String[] arguments) {
        SdopsExecutioner.setEnabled(true);
        INDArray x = Nd4j.ones(2, 2).add(1);
        Broadcast.mul(x, x.sum(0), x, 1);
        System.out.println("sum " + Transforms.abs(x.mmul(x)).sumNumber() + ", " + (SdopsExecutioner.calls() > 0));
    }

    /** The lines that it logs, and its result. */
    private List<String> run() throws IOException {
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Dopexec=" + SdopsExecutioner.class.getName(),
                        "-Duser.language=en",
                        "-cp",
                        folder + File.pathSeparator + System.getProperty("java.class.path"),
                        LoadingTest.class.getName())
                .redirectErrorStream(true)
                .start();
        String printed = new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        List<String> lines = printed.lines()
                .filter(line -> line.matches("(INFO:|WARNING:|sum) .*"))
                .toList();
        assertEquals(2, lines.size(), printed);
        return lines;
    }

    @Test
    void oneLineSaysThatItLoaded() throws IOException {
        List<String> lines = run();
        assertTrue(lines.get(0).startsWith("INFO: ND4J's ops run on sdops"), lines.get(0));
        assertEquals("sum 512.0, true", lines.get(1));
    }

    @Test
    void oneWarningHasTheLoadersReason() throws IOException {
        Path libraries = Files.createDirectories(folder.resolve("org/sdops/internal/" + Loader.getPlatform()));
        Files.writeString(libraries.resolve("libjnisdops.so"), "no library".repeat(100));
        List<String> lines = run();
        assertTrue(
                lines.get(0)
                        .matches("WARNING: ND4J runs without sdops.*: invalid ELF header. This jar runs on linux.*"),
                lines.get(0));
        assertEquals("sum 512.0, false", lines.get(1));
    }
}
