package org.sdops.internal;

/** What a native fit calls. jvm/Bridge.h finds these methods by name. */
public interface FitCalls {
    boolean progress(long iteration, double loss);

    /** The addresses of a pass's parts, which are valid during the call. The last two are SdArrays. */
    void sum(long graph, long graphBytes, long input, long output, long states, long sums);
}
