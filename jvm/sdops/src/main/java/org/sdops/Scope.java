package org.sdops;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.sdops.internal.Collector;

/** Closes, at its end, every array and graph that its thread has made since it opened. Scopes nest. */
public final class Scope implements AutoCloseable {
    private static final ThreadLocal<Scope> INNERMOST = new ThreadLocal<>();

    private final Scope outer = INNERMOST.get();
    private final Thread thread = Thread.currentThread();
    private final Set<Resource> resources = ConcurrentHashMap.newKeySet();
    private boolean closed;

    private Scope() {}

    public static Scope open() {
        Scope scope = new Scope();
        INNERMOST.set(scope);
        return scope;
    }

    /** Lets a resource that was made inside this scope outlive it, in the scope around it if there is one. */
    public <T extends Resource> T keep(T resource) {
        requireOwnThread();
        for (Scope owner = resource.scope; owner != null; owner = owner.outer) {
            if (owner == this) {
                resource.scope.forget(resource);
                give(resource, outer);
            }
        }
        return resource;
    }

    /**
     * Takes a resource out of all scopes, and returns it. It then lasts until it is closed or dropped, as a model that
     * is loaded during one request and serves the next must.
     */
    public static <T extends Resource> T unregister(T resource) {
        resource.open();
        Scope owner = resource.scope;
        if (owner != null) {
            owner.forget(resource);
            give(resource, null);
        }
        return resource;
    }

    /** Also closes the scopes that are still open inside it. */
    @Override
    public void close() {
        requireOwnThread();
        while (!closed) {
            Scope innermost = INNERMOST.get();
            innermost.closed = true;
            INNERMOST.set(innermost.outer);
            innermost.resources.forEach(Resource::closeWithScope);
        }
    }

    static void adopt(Resource resource) {
        give(resource, INNERMOST.get());
    }

    void forget(Resource resource) {
        resources.remove(resource);
    }

    private static void give(Resource resource, Scope scope) {
        resource.scope = scope;
        if (scope != null) {
            scope.resources.add(resource);
        } else {
            // Only what is in no scope can become garbage.
            Collector.collectIfDue();
        }
    }

    private void requireOwnThread() {
        if (Thread.currentThread() != thread) {
            throw new IllegalStateException("a scope belongs to the thread that opened it, " + thread.getName());
        }
    }
}
