package org.sdops.internal;

import java.util.concurrent.atomic.AtomicInteger;

/** Keeps native memory alive for the calls that are using it. Whoever is last, a call or {@link #close}, frees it. */
public abstract class Handle {
    private static final int CLOSED = Integer.MIN_VALUE;

    /** The number of calls in progress, with CLOSED as its sign bit. */
    private final AtomicInteger state = new AtomicInteger();

    protected abstract void free();

    /** Returns false if it is closed. */
    final boolean enter() {
        return state.getAndUpdate(calls -> calls < 0 ? calls : calls + 1) >= 0;
    }

    final void leave() {
        if (state.decrementAndGet() == CLOSED) {
            free();
        }
    }

    public final void close() {
        if (state.getAndUpdate(calls -> calls | CLOSED) == 0) {
            free();
        }
    }

    public final boolean isClosed() {
        return state.get() < 0;
    }
}
