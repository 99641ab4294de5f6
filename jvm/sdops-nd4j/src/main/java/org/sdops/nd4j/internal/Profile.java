package org.sdops.nd4j.internal;

import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** The calls and time by op, which -Dsdops.profile=true prints at exit. */
public final class Profile {
    public static volatile boolean on = Boolean.getBoolean("sdops.profile");

    private record Tally(LongAdder calls, LongAdder nanoseconds) {
        Tally() {
            this(new LongAdder(), new LongAdder());
        }

        void add(long time) {
            calls.increment();
            nanoseconds.add(time);
        }

        @Override
        public String toString() {
            return String.format(Locale.ROOT, "%13d%11.1f", calls.sum(), nanoseconds.sum() / 1e6);
        }
    }

    private record Row(Tally sdops, Tally nd4j) {
        Row() {
            this(new Tally(), new Tally());
        }

        long nanoseconds() {
            return sdops.nanoseconds.sum() + nd4j.nanoseconds.sum();
        }
    }

    private static final Map<String, Row> ROWS = new ConcurrentHashMap<>();
    private static final Row TOTAL = new Row();

    static {
        if (on) {
            Runtime.getRuntime().addShutdownHook(new Thread(Profile::print));
        }
    }

    private Profile() {}

    public static long now() {
        return on ? System.nanoTime() : 0;
    }

    public static void add(String op, boolean onSdops, long start) {
        long time = System.nanoTime() - start;
        for (Row row : new Row[] {ROWS.computeIfAbsent(op, name -> new Row()), TOTAL}) {
            (onSdops ? row.sdops : row.nd4j).add(time);
        }
    }

    public static long callsOnSdops(String op) {
        Row row = ROWS.get(op);
        return row == null ? 0 : row.sdops.calls.sum();
    }

    private static void print() {
        System.err.printf("%-28s%13s%11s%13s%11s%n", "Op", "sdops calls", "ms", "ND4J calls", "ms");
        ROWS.entrySet().stream()
                .sorted(Comparator.comparingLong(entry -> -entry.getValue().nanoseconds()))
                .forEach(entry -> print(entry.getKey(), entry.getValue()));
        print("Total", TOTAL);
    }

    private static void print(String op, Row row) {
        System.err.printf("%-28s%s%s%n", op, row.sdops, row.nd4j);
    }
}
