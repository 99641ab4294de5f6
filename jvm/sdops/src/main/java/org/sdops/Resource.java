package org.sdops;

import java.lang.ref.Reference;
import org.sdops.internal.Frame;
import org.sdops.internal.Handle;
import org.sdops.internal.Registration;

/**
 * Something that holds native memory. {@link #close} frees it, and so does the end of the {@link Scope} in which it was
 * made. If neither comes, it is freed after a garbage collection, which sdops asks for as native memory grows.
 */
public abstract sealed class Resource implements AutoCloseable permits NDArray, Graph, PreparedGraph, Optimizer {
    // Transient, so that a serialiser that copies fields makes a closed object and not a wild pointer.
    private final transient Handle handle;
    private final transient Registration registration;
    private transient boolean closedByScope;
    transient volatile Scope scope;

    Resource(Handle handle) {
        this.handle = handle;
        registration = Registration.of(this, handle);
        Scope.adopt(this);
    }

    /** Calls that other threads have begun on it still finish. Closing twice does nothing. */
    @Override
    public final void close() {
        Scope owner = scope;
        if (owner != null) {
            owner.forget(this);
        }
        if (registration != null) {
            registration.close();
        }
    }

    /** Closing the handle publishes the reason to other threads. */
    final void closeWithScope() {
        closedByScope = true;
        close();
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
        String cause = " is closed";
        if (handle == null) {
            cause = " was copied field by field; register SdopsKryoRegistrator with Kryo";
        } else if (closedByScope) {
            cause += ", since its Scope has ended. To use it longer, pass it to Scope.unregister before that";
        }
        return new IllegalStateException("this " + getClass().getSimpleName() + cause);
    }
}
