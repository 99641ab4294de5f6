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
        int threadsBefore = Sdops.threads();
        try (Scope scope = Scope.open()) {
            if (TaskContext.get() != null) {
                Sdops.setThreads(TaskContext.get().cpus());
            }
            return work.get();
        } finally {
            Sdops.setThreads(threadsBefore);
        }
    }
}
