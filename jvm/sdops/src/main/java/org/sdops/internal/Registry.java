package org.sdops.internal;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;

/** The registered ops, by name and synonym. */
public final class Registry {
    /** A count of -1 means any number. */
    public record Entry(long hash, int inputs, int outputs) {}

    public static final Map<String, Entry> OPS = Arrays.stream(
                    Frame.readText(Native.getAllCustomOps()).split(";"))
            .map(line -> line.split(":"))
            .collect(Collectors.collectingAndThen(
                    Collectors.toMap(fields -> fields[0], Registry::entryOf), Map::copyOf));

    private Registry() {}

    private static Entry entryOf(String[] fields) {
        return new Entry(Long.parseLong(fields[1]), Integer.parseInt(fields[2]), Integer.parseInt(fields[3]));
    }
}
