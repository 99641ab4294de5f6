package org.sdops.internal;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.List;

/**
 * Closes a handle once its owner is garbage, as {@link java.lang.ref.Cleaner} would. Unlike a cleaner's, this work can
 * also be done at once by a thread that needs the memory.
 */
public final class Registration extends PhantomReference<Object> {
    private static final long IDLE_MILLISECONDS = 1000;
    private static final ReferenceQueue<Object> QUEUE = new ReferenceQueue<>();
    /** The head of a ring of all that are open. Its lock guards the links, {@link #open} and {@link #watched}. */
    private static final Registration RING = new Registration(null, null);
    /** Held while dropped handles are freed, so that {@link #freeDropped} also waits for the watcher's. */
    private static final Object FREEING = new Object();

    private static boolean watched;
    private static long dropped;
    private static int open;

    private final Handle handle;
    private Registration previous = this;
    private Registration next = this;

    private Registration(Object owner, Handle handle) {
        super(owner, QUEUE);
        this.handle = handle;
    }

    public static Registration of(Object owner, Handle handle) {
        Registration added = new Registration(owner, handle);
        synchronized (RING) {
            if (!watched) {
                Thread watcher = new Thread(null, Registration::watch, "sdops-cleaner", 0, false);
                watcher.setDaemon(true);
                watcher.setContextClassLoader(null);
                watcher.start();
                watched = true;
            }
            added.previous = RING;
            added.next = RING.next;
            RING.next.previous = added;
            RING.next = added;
            open++;
        }
        return added;
    }

    /** Closes the handle. Closing twice does nothing. */
    public void close() {
        synchronized (RING) {
            open -= next == this ? 0 : 1;
            previous.next = next;
            next.previous = previous;
            previous = this;
            next = this;
        }
        handle.close();
    }

    /** How many handles are open. With no lock, the answer may be slightly stale. */
    static int openHandles() {
        return open;
    }

    /** How many handles have been closed because their owners were garbage. */
    static long dropped() {
        synchronized (FREEING) {
            return dropped;
        }
    }

    /** Closes the handles of all owners that a collection has found, whether or not the JVM has queued them yet. */
    static void freeDropped() {
        synchronized (FREEING) {
            List<Registration> found = new ArrayList<>();
            synchronized (RING) {
                for (Registration one = RING.next; one != RING; one = one.next) {
                    if (one.refersTo(null)) {
                        found.add(one);
                    }
                }
            }
            found.forEach(Registration::closeAsDropped);
        }
    }

    private void closeAsDropped() {
        synchronized (FREEING) {
            if (!handle.isClosed()) {
                dropped++;
                NativeRuntime.setDiscardsOnFree(true);
                close();
                NativeRuntime.setDiscardsOnFree(false);
            }
        }
    }

    /** The watcher ends when nothing is open, or it would keep the class loader from being collected. */
    private static void watch() {
        while (true) {
            try {
                if (QUEUE.remove(IDLE_MILLISECONDS) instanceof Registration found) {
                    found.closeAsDropped();
                    continue;
                }
            } catch (InterruptedException ignored) {
                // Handles that are still open need their watcher.
            }
            synchronized (RING) {
                if (RING.next == RING) {
                    watched = false;
                    return;
                }
            }
        }
    }
}
