package org.sdops.nd4j;

/** One of ND4J's calls, as sdops runs it. */
interface Call {
    /** Returns false, having written nothing, if sdops refuses. */
    boolean run();
}
