package org.sdops.langchain4j;

import ai.djl.huggingface.tokenizers.jni.LibUtils;
import ai.djl.huggingface.tokenizers.jni.TokenizersLibrary;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;

/**
 * Hugging Face's tokenizer, through DJL's native library. DJL's own class for it is not used, since that reports each
 * start to Amazon.
 */
final class Tokenizer {
    /** The limit of a tokenizer that names none, and the highest that LangChain4j allows. */
    private static final int MOST_TOKENS = 512;

    private static final TokenizersLibrary LIBRARY = loadLibrary();
    private static final Cleaner CLEANER = Cleaner.create();

    private final long handle;
    private final int specialTokens;

    /** From the text of a tokenizer.json. */
    Tokenizer(String json) {
        long made = parse(json);
        CLEANER.register(this, () -> LIBRARY.deleteTokenizer(made));
        handle = made;
        int named = LIBRARY.getMaxLength(handle);
        LIBRARY.setTruncation(handle, named > 0 ? Math.min(named, MOST_TOKENS) : MOST_TOKENS, "LONGEST_FIRST", 0);
        LIBRARY.disablePadding(handle);
        specialTokens = idsOf("").length;
    }

    private static long parse(String json) {
        try {
            // Windows' editors put a byte order mark first.
            return LIBRARY.createTokenizerFromString(json.replaceFirst("^\uFEFF", ""));
        } catch (RuntimeException error) {
            throw new IllegalArgumentException(
                    "the tokenizer's file is no tokenizer.json: " + error.getMessage(), error);
        }
    }

    /** On a machine with a GPU, DJL would download another library than the one in its jar. */
    private static TokenizersLibrary loadLibrary() {
        boolean isChosenHere = System.getProperties().putIfAbsent("RUST_FLAVOR", "cpu") == null;
        try {
            LibUtils.checkStatus();
            return TokenizersLibrary.LIB;
        } finally {
            if (isChosenHere) {
                System.clearProperty("RUST_FLAVOR");
            }
        }
    }

    /** With the special tokens at both ends, and cut to the limit. */
    long[] idsOf(String text) {
        long encoding = LIBRARY.encode(handle, text, true);
        try {
            return LIBRARY.getTokenIds(encoding);
        } finally {
            LIBRARY.deleteEncoding(encoding);
            Reference.reachabilityFence(this);
        }
    }

    /** How many tokens each text has beside its own. */
    int specialTokens() {
        return specialTokens;
    }
}
