package org.sdops;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.sdops.Checks.assertHolds;
import static org.sdops.Checks.assertRefused;
import static org.sdops.Checks.vector;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

@SuppressWarnings("try")
class MemoryTest {
    private static final int THREADS = 8;

    private final ExecutorService pool = Executors.newFixedThreadPool(THREADS);

    @AfterEach
    void stopThreads() {
        pool.shutdownNow();
    }

    private static long residentMiB() throws IOException {
        String line = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(one -> one.startsWith("VmRSS"))
                .findFirst()
                .orElseThrow();
        return Long.parseLong(line.replaceAll("\\D", "")) / 1024;
    }

    @Test
    void aScopeClosesWhatItDoesNotHandOn() {
        NDArray before = vector(1);
        NDArray inner;
        NDArray kept;
        NDArray leftOpen;
        try (Scope outer = Scope.open()) {
            try (Scope scope = Scope.open()) {
                inner = before.add(1);
                kept = scope.keep(inner.add(1));
                before = outer.keep(before.dup());
            }
            assertTrue(inner.isClosed());
            assertHolds(kept, 3);
            Scope.open();
            leftOpen = vector(2);
            assertInstanceOf(
                    IllegalStateException.class,
                    assertThrows(
                                    ExecutionException.class,
                                    () -> pool.submit(outer::close).get())
                            .getCause());
        }
        assertTrue(kept.isClosed() && leftOpen.isClosed());
        assertFalse(before.isClosed());
        assertHolds(vector(4), 4);
    }

    @Test
    void oneCallTakesAResourceOutOfAllScopesAndTheErrorNamesIt() {
        PreparedGraph lost;
        PreparedGraph model;
        try (Scope request = Scope.open();
                Scope inner = Scope.open()) {
            Graph graph = new Graph();
            graph.variable("w", vector(1, 2));
            lost = graph.prepare(List.of("w"), List.of());
            model = Scope.unregister(graph.prepare(List.of("w"), List.of()));
        }
        assertHolds(Scope.unregister(model).run(Map.of()).outputs().get("w"), 1, 2);
        for (Executable use : List.<Executable>of(() -> lost.run(Map.of()), () -> Scope.unregister(lost))) {
            String message = assertThrows(IllegalStateException.class, use).getMessage();
            assertTrue(message.matches("this PreparedGraph is closed.*Scope.unregister.*"), message);
        }
    }

    @Test
    void theLimitRefusesOnlyWhatACollectionCannotMakeRoomFor() throws Exception {
        long size = 4 << 20;
        // A refusal leaves no garbage of earlier tests.
        Sdops.setMemoryLimit(1);
        try {
            assertRefused("memory limit of 1,", () -> vector(1));
            long before = Sdops.memoryInUse();
            Sdops.setMemoryLimit(before + 12 * size);
            assertEquals(before + 12 * size, Sdops.memoryLimit());
            try (NDArray held = NDArray.zeros(DataType.BYTE, 7 * size)) {
                assertEquals(7 * size, Sdops.memoryInUse() - before, 10_000);
                assertRefused("memory limit", held::dup);
            }
            Callable<Object> dropping = () -> {
                for (int turn = 0; turn < 8; turn++) {
                    assertEquals(size, NDArray.create(new byte[(int) size]).length());
                }
                return null;
            };
            for (Future<Object> result : pool.invokeAll(Collections.nCopies(THREADS, dropping))) {
                result.get();
            }
            assertRefused("0 for none", () -> Sdops.setMemoryLimit(-1));
        } finally {
            Sdops.setMemoryLimit(0);
        }
    }

    @Test
    void theLimitOnThreadsHoldsInAPool() throws Exception {
        int before = Sdops.threads();
        pool.submit(() -> Sdops.setLocalThreads(8)).get();
        try {
            Sdops.setThreads(1);
            for (Future<Integer> threads : pool.invokeAll(Collections.<Callable<Integer>>nCopies(20, Sdops::threads))) {
                assertEquals(1, threads.get());
            }
        } finally {
            Sdops.setThreads(before);
        }
    }

    @Test
    void useAfterCloseIsAnException() {
        NDArray x = vector(1, 2);
        Graph graph = new Graph();
        Variable w = graph.variable("w", x);
        PreparedGraph prepared = graph.prepare(List.of("w"), List.of());
        PreparedGraph survivor = graph.prepare(List.of("w"), List.of());
        List.of(x, graph, prepared, x).forEach(Resource::close);
        List<Executable> uses = List.of(
                x::toDoubleVector,
                x::shape,
                x::dup,
                x::requireGradient,
                () -> vector(1).add(x),
                () -> vector(1).add(vector(1), x),
                w::value,
                w::exp,
                graph::toBytes,
                () -> prepared.run(Map.of()),
                () -> survivor.run(Map.of("w", x)));
        uses.forEach(use -> assertTrue(
                assertThrows(IllegalStateException.class, use).getMessage().endsWith("is closed")));
        assertEquals("NDArray (closed)", x.toString());
        assertHolds(survivor.run(Map.of()).outputs().get("w"), 1, 2);
    }

    @Test
    void closingUnderOtherThreadsLetsTheirCallsFinishAndRefusesTheNext() throws Exception {
        for (int round = 0; round < 20; round++) {
            // Large enough to go back to the system when it is freed, so that a late read would crash.
            NDArray x = NDArray.ones(DataType.DOUBLE, 5_000_000);
            CountDownLatch running = new CountDownLatch(2);
            Callable<Object> reader = () -> {
                Sdops.setLocalThreads(1);
                while (true) {
                    running.countDown();
                    try (NDArray sum = x.sum()) {
                        assertEquals(5_000_000, sum.getDouble());
                    }
                }
            };
            List<Future<Object>> readers = List.of(pool.submit(reader), pool.submit(reader));
            running.await();
            x.close();
            for (Future<Object> one : readers) {
                assertInstanceOf(
                        IllegalStateException.class,
                        assertThrows(ExecutionException.class, one::get).getCause());
            }
        }
    }

    private void runRounds(int rounds) throws Exception {
        double[] values = new double[128];
        Callable<Object> task = () -> {
            for (int round = 0; round < rounds / THREADS / 2; round++) {
                try (NDArray x = NDArray.create(values);
                        NDArray z = x.add(x)) {
                    assertEquals(values.length, z.length());
                }
                try (Scope scope = Scope.open()) {
                    assertEquals(1, NDArray.create(values).exp().getDouble(5));
                }
            }
            return null;
        };
        for (Future<Object> result : pool.invokeAll(Collections.nCopies(THREADS, task))) {
            result.get();
        }
    }

    @Test
    void aMillionRoundsOnEightThreadsLeaveResidentMemoryFlat() throws Exception {
        runRounds(400_000);
        long before = residentMiB();
        runRounds(1_000_000);
        long growth = residentMiB() - before;
        System.out.println("A million rounds added " + growth + " MiB to " + before);
        assertTrue(growth < 24, "leaking even one 32-byte block in a round would add 30 MiB, and this added " + growth);
    }

    @Test
    void theCleanerFreesWhatNobodyClosed() throws Exception {
        ArrayHandle handle = (ArrayHandle) vector(1).open();
        for (int wait = 0; wait < 1000 && !handle.isClosed(); wait++) {
            System.gc();
            Thread.sleep(10);
        }
        assertTrue(handle.isClosed());
    }
}
