package org.sdops.spark;

import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.sdops.Scope;
import org.sdops.Sdops;

/** Native work inside Spark's tasks. */
final class Tasks {
    private Tasks() {}

    /** Runs it in a scope, on as many native threads as the task has cores. */
    @SuppressWarnings("try")
    static <T> T run(Supplier<T> work) {
        TaskContext task = TaskContext.get();
        int threadsBefore = Sdops.setLocalThreads(task == null ? Sdops.threads() : task.cpus());
        try (Scope scope = Scope.open()) {
            return work.get();
        } finally {
            Sdops.setLocalThreads(threadsBefore);
        }
    }
}
