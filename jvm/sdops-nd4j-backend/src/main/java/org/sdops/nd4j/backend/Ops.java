package org.sdops.nd4j.backend;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.sdops.internal.Frame;
import org.sdops.internal.Native;
import org.sdops.internal.NativeNd4j;
import org.sdops.nd4j.internal.CustomCalls;

/** The custom ops that ND4J has, and those that sdops has. */
final class Ops {
    /**
     * An op that sdops has.
     *
     * @param dropInIndex the op's place in the drop-in's table, or -1
     */
    record Own(long hash, int dropInIndex, boolean isRandom) {}

    private static final Map<String, CustomOpDescriptor> OWN = parse(Frame.readText(Native.getAllCustomOps()));
    private static final Map<String, Own> FOUND = new ConcurrentHashMap<>();

    /** SameDiff builds and saves graphs by ND4J's own counts and hashes, so those stand, also for missing ops. */
    static final Map<String, CustomOpDescriptor> ALL = withNd4js();

    private Ops() {}

    private static Map<String, CustomOpDescriptor> withNd4js() {
        try (InputStream listing = Ops.class.getResourceAsStream("nd4j-ops.txt")) {
            Map<String, CustomOpDescriptor> all = new HashMap<>(OWN);
            all.putAll(parse(new String(listing.readAllBytes(), StandardCharsets.UTF_8)));
            return Collections.unmodifiableMap(all);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** A listing has a record name:hash:inputs:outputs:inplace:tArgs:iArgs:; for each name. */
    private static Map<String, CustomOpDescriptor> parse(String listing) {
        Map<String, CustomOpDescriptor> ops = new HashMap<>();
        for (String record : listing.strip().split(";")) {
            String[] fields = record.strip().split(":");
            ops.put(
                    fields[0],
                    CustomOpDescriptor.builder()
                            .hash(Long.parseLong(fields[1]))
                            .numInputs(Integer.parseInt(fields[2]))
                            .numOutputs(Integer.parseInt(fields[3]))
                            .allowsInplace(fields[4].equals("1"))
                            .numTArgs(Integer.parseInt(fields[5]))
                            .numIArgs(Integer.parseInt(fields[6]))
                            .build());
        }
        return ops;
    }

    /** sdops's name for the op that ND4J calls so, or null if it lacks the op. Synonyms share a hash. */
    private static String ownNameOf(String name) {
        if (OWN.containsKey(name)) {
            return name;
        }
        if (!ALL.containsKey(name)) {
            return null;
        }
        long hash = ALL.get(name).getHash();
        return OWN.keySet().stream()
                .filter(own -> ALL.get(own).getHash() == hash)
                .min(Comparator.naturalOrder())
                .orElse(null);
    }

    static boolean has(String name) {
        return ownNameOf(name) != null;
    }

    static Own named(String name) {
        Own known = FOUND.get(name);
        return known != null ? known : FOUND.computeIfAbsent(name, Ops::find);
    }

    private static Own find(String name) {
        String own = ownNameOf(name);
        if (own == null) {
            throw ALL.containsKey(name)
                    ? missing("the op " + name)
                    : new ND4JIllegalStateException("There is no op " + name);
        }
        long hash = OWN.get(own).getHash();
        return new Own(hash, CustomCalls.dropInIndexOf(own), NativeNd4j.drawsRandomNumbers(hash));
    }

    static ND4JIllegalStateException missing(String what) {
        return new ND4JIllegalStateException("sdops-nd4j-backend lacks " + what
                + ". The drop-in, sdops-nd4j on top of nd4j-native-platform, would run it.");
    }
}
