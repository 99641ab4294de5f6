package org.sdops.internal;

import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import javax.management.JMException;
import javax.management.ObjectName;

/** Asks for a garbage collection when native memory has grown, since the JVM sees only its heap. */
public final class Collector {
    private static final long LEAST_GROWTH = 128L << 20;
    /** Stands for the heap's share in making a resource, so that many small ones do not let the heap swell. */
    private static final long BYTES_FOR_A_HANDLE = 2048;

    private static final int MOST_COLLECTIONS = 16;
    private static final int MOST_REQUESTS = 50;
    private static final long NANOSECONDS_BETWEEN_REQUESTS = 1_000_000;
    private static final AtomicLong OTHER_BYTES = new AtomicLong();

    /** The native bytes at which the next collection is due. */
    private static volatile long threshold = LEAST_GROWTH;

    /** An object that has lived through the last collection, so that only a full one finds it once it is dropped. */
    private static Object survivor = new Object();

    private static WeakReference<Object> survivorReference = new WeakReference<>(survivor);

    private Collector() {}

    /** Counts what sdops did not allocate on the host, such as a GPU's memory. A negative number takes it off. */
    public static void countOtherBytes(long bytes) {
        OTHER_BYTES.addAndGet(bytes);
    }

    /** Threads that find a collection due wait for it, so that they cannot outrun it. */
    public static void collectIfDue() {
        if (nativeBytes() > threshold) {
            synchronized (Collector.class) {
                if (nativeBytes() > threshold) {
                    collectUntil(() -> true);
                }
            }
        }
    }

    private static long nativeBytes() {
        return NativeRuntime.roughMemoryInUse() + OTHER_BYTES.get() + BYTES_FOR_A_HANDLE * Registration.openHandles();
    }

    /** The native allocator calls this before it refuses, with the address of an sd::AllocationRetry. */
    static void makeRoom(long retry) {
        collectUntil(() -> NativeRuntime.retryAllocation(retry));
    }

    /** Frees what the program has dropped, until `done` holds or all the memory in use is known to be live. */
    static synchronized void collectUntil(BooleanSupplier done) {
        // Other threads wait at their next resource. They would take the room, and what they drop would count as live.
        threshold = 0;
        for (int turn = 0; turn < MOST_COLLECTIONS; turn++) {
            long bytesBefore = NativeRuntime.sdMemoryInUse();
            boolean freed = freeGarbage();
            // A thread on its way to that wait can still allocate, and drop what the collection found live.
            if (done.getAsBoolean() || !freed && NativeRuntime.sdMemoryInUse() == bytesBefore) {
                break;
            }
        }
        // A collection takes time in step with the heap, and a program that is growing should seldom pay for one.
        long live = nativeBytes();
        Runtime runtime = Runtime.getRuntime();
        threshold = live + Math.max(LEAST_GROWTH, live / 4) + runtime.totalMemory() - runtime.freeMemory();
    }

    /** Returns whether there was any. */
    private static boolean freeGarbage() {
        long before = Registration.dropped();
        collectHeap();
        Registration.freeDropped();
        // Small blocks would otherwise stay with the threads that allocated them.
        NativeRuntime.trimHeap(0);
        return Registration.dropped() > before;
    }

    /** The JVM ignores System.gc() under -XX:+DisableExplicitGC, and any request while a thread has pinned an array. */
    private static void collectHeap() {
        WeakReference<Object> witness = survivorReference;
        survivor = new Object();
        survivorReference = new WeakReference<>(survivor);
        System.gc();
        for (int request = 1; request < MOST_REQUESTS && !witness.refersTo(null); request++) {
            LockSupport.parkNanos(NANOSECONDS_BETWEEN_REQUESTS);
            try {
                ManagementFactory.getPlatformMBeanServer()
                        .invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcRun", null, null);
            } catch (JMException absent) {
                // A runtime without the module jdk.management has no such command.
                System.gc();
            }
        }
    }
}
