package org.sdops.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.sdops.DataType;
import org.sdops.NDArray;

/** The turns that other threads can take between a collection and the retry of an allocation. */
class CollectorTest {
    private static final int BYTES = 1 << 20;

    private final AtomicInteger retries = new AtomicInteger();

    @BeforeEach
    void freeTheGarbageOfOtherTests() {
        Collector.collectUntil(() -> false);
    }

    @Test
    void aThreadThatDropsArraysWaitsUntilTheRetryIsOver() throws InterruptedException {
        AtomicInteger dropped = new AtomicInteger();
        Thread rival = new Thread(() -> {
            while (dropped.get() < 10) {
                NDArray.zeros(DataType.BYTE, BYTES);
                dropped.incrementAndGet();
            }
        });
        AtomicInteger droppedMeanwhile = new AtomicInteger(-1);
        Collector.collectUntil(() -> {
            rival.start();
            while (rival.isAlive() && rival.getState() != Thread.State.BLOCKED) {
                Thread.yield();
            }
            droppedMeanwhile.set(dropped.get());
            return true;
        });
        rival.join();
        assertEquals(0, droppedMeanwhile.get());
        assertEquals(10, dropped.get());
    }

    @Test
    void whatIsDroppedJustAfterACollectionIsFreedByAnother() {
        List<NDArray> held = new ArrayList<>(List.of(NDArray.zeros(DataType.BYTE, BYTES)));
        long withOneArray = NativeRuntime.sdMemoryInUse();
        Collector.collectUntil(() -> {
            if (retries.incrementAndGet() == 1) {
                held.set(0, NDArray.zeros(DataType.BYTE, BYTES));
            }
            return false;
        });
        assertEquals(withOneArray, NativeRuntime.sdMemoryInUse(), BYTES / 2.0);
        assertEquals(BYTES, held.get(0).length());
    }

    @Test
    void aRefusalComesSoonIfAllIsLive() {
        Collector.collectUntil(() -> retries.incrementAndGet() < 0);
        assertTrue(retries.get() <= 2, retries + " collections");
    }
}
