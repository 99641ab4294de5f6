package org.sdops.nd4j.backend;

import java.util.List;
import java.util.regex.Pattern;

/** The table differences.txt, of the cases in which the back end does not follow stock. */
final class Differences {
    static final String DIED = "the JVM died";

    /** What stock does with the cases whose ids start with a match: dies, fails or differs. */
    record Row(String kind, Pattern ids) {
        boolean covers(Case one) {
            return ids.matcher(one.id()).lookingAt();
        }
    }

    static final List<Row> ROWS = Resources.rowsOf("differences.txt")
            .map(row -> row.split(" +", 2))
            .map(cells -> new Row(cells[0], Pattern.compile(cells[1])))
            .toList();

    private Differences() {}

    static boolean has(String kind, Case one) {
        return ROWS.stream().anyMatch(row -> row.kind.equals(kind) && row.covers(one));
    }

    static boolean killsStock(Case one) {
        return has("dies", one);
    }
}
