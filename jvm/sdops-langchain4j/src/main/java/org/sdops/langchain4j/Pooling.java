package org.sdops.langchain4j;

/** How the vectors of a text's tokens become one vector. A model's card says which it was trained for. */
public enum Pooling {
    /** Their mean, as for all-MiniLM and E5. */
    MEAN,
    /** The first token's, as for BGE. */
    CLS
}
