package org.sdops;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import org.sdops.internal.Frame;
import org.sdops.internal.Handle;

/**
 * Something that holds native memory. {@link #close} frees it, and so does the end of the {@link Scope} in which it was
 * made. If neither comes, the garbage collector frees it some time later.
 */
public abstract sealed class Resource implements AutoCloseable permits NDArray, Graph, PreparedGraph, Optimizer {
    private static final Cleaner CLEANER = Cleaner.create();

    // Transient, so that a serialiser that copies fields makes a closed object and not a wild pointer.
    private final transient Handle handle;
    private final transient Cleaner.Cleanable cleanable;
    transient volatile Scope scope;

    Resource(Handle handle) {
        this.handle = handle;
        cleanable = CLEANER.register(this, handle::close);
        Scope.adopt(this);
    }

    /** Calls that other threads have begun on it still finish. Closing twice does nothing. */
    @Override
    public final void close() {
        Scope owner = scope;
        if (owner != null) {
            owner.forget(this);
        }
        if (cleanable != null) {
            cleanable.clean();
        }
    }

    public final boolean isClosed() {
        return handle == null || handle.isClosed();
    }

    /** The handle, which stays valid until the frame closes. */
    final Handle enter(Frame frame) {
        if (handle == null || !frame.enter(handle)) {
            throw closed();
        }
        // Until the frame counts, the cleaner must not take this object for garbage.
        Reference.reachabilityFence(this);
        return handle;
    }

    /** The handle, for what it knows on the Java side. */
    final Handle open() {
        if (isClosed()) {
            throw closed();
        }
        return handle;
    }

    private IllegalStateException closed() {
        String cause =
                handle == null ? " was copied field by field; register SdopsKryoRegistrator with Kryo" : " is closed";
        return new IllegalStateException("this " + getClass().getSimpleName() + cause);
    }
}
