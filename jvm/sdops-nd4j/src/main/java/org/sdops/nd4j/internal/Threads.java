package org.sdops.nd4j.internal;

import java.util.function.BooleanSupplier;
import org.nd4j.linalg.factory.Environment;
import org.nd4j.linalg.factory.Nd4j;
import org.sdops.Sdops;

/** Holds sdops to the limits on threads in ND4J's Environment. */
public final class Threads {
    private static final Environment ND4J = Nd4j.getEnvironment();

    private Threads() {}

    public static boolean runWithinLimit(BooleanSupplier call) {
        int limit = Math.max(1, Math.min(ND4J.maxThreads(), ND4J.maxMasterThreads()));
        if (limit >= Sdops.threads()) {
            return call.getAsBoolean();
        }
        int before = Sdops.setLocalThreads(limit);
        try {
            return call.getAsBoolean();
        } finally {
            Sdops.setLocalThreads(before);
        }
    }
}
