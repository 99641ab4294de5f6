package org.sdops.nd4j.backend;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.LearningPolicy;
import org.nd4j.linalg.api.memory.enums.LocationPolicy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.sdops.Sdops;

/** Arrays' memory is freed without the program's help, and no native library of stock's is loaded. */
class MemoryTest {
    private static final long MEBIBYTE = 1 << 20;

    @Test
    void droppedArraysDoNotPileUp() {
        INDArray x = Nd4j.rand(DataType.FLOAT, 1 << 10, 1 << 10);
        long before = Sdops.memoryInUse();
        long most = 0;
        for (int turn = 0; turn < 1000; turn++) {
            x.add(1).getRow(3).sumNumber();
            most = Math.max(most, Sdops.memoryInUse() - before);
        }
        assertTrue(most < 1024 * MEBIBYTE, "4,000 MiB of garbage left " + most / MEBIBYTE + " MiB in use");
    }

    @Test
    void aViewOutlivesItsArray() {
        INDArray row = Nd4j.valueArrayOf(new long[] {512, 512}, 7f).getRow(500);
        for (int turn = 0; turn < 1000; turn++) {
            Nd4j.ones(DataType.FLOAT, 512, 512);
        }
        assertEquals(Nd4j.valueArrayOf(new long[] {512}, 7f), row);
    }

    @Test
    void aClosedArraysMemoryIsTheNextOnesAndHasZeros() {
        INDArray first = Nd4j.ones(DataType.FLOAT, 777, 1001);
        long address = first.data().address();
        first.close();
        INDArray next = Nd4j.createUninitialized(DataType.FLOAT, 777, 1001);
        assertEquals(address, next.data().address());
        assertEquals(0, next.norm1Number().doubleValue());
    }

    @Test
    void aWorkspaceInAFileWritesThere(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("workspace");
        WorkspaceConfiguration inFile = WorkspaceConfiguration.builder()
                .initialSize(MEBIBYTE)
                .policyLocation(LocationPolicy.MMAP)
                .policyLearning(LearningPolicy.NONE)
                .tempFilePath(file.toString())
                .build();
        try (MemoryWorkspace workspace = Nd4j.getWorkspaceManager().getAndActivateWorkspace(inFile, "file")) {
            Nd4j.create(DataType.UINT8, 4).addi(65);
            assertTrue(workspace.getCurrentOffset() > 0);
        }
        Nd4j.getWorkspaceManager().destroyAllWorkspacesForCurrentThread();
        assertTrue(Files.readString(file, StandardCharsets.ISO_8859_1).startsWith("AAAA"));
    }

    @Test
    void noLibraryOfStocksIsLoaded() throws IOException {
        Nd4j.ones(3, 3).mmul(Nd4j.ones(3, 3));
        String maps = Files.readString(Path.of("/proc/self/maps"));
        assertTrue(maps.contains("libjnisdops"));
        assertEquals(
                List.of(),
                maps.lines()
                        .filter(line -> line.matches(".*/lib[^/]*(nd4j|openblas|mkl)[^/]*"))
                        .toList());
    }
}
