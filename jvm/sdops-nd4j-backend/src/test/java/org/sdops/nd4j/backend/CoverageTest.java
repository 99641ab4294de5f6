package org.sdops.nd4j.backend;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.NativeOpsHolder;
import org.sdops.nd4j.internal.Family;

/** The differential test reaches all that the back end has, and the manual lists all that it lacks. */
class CoverageTest {
    private static final Path MANUAL = Path.of("../../docs/nd4j.md");
    private static final String LIST_START = "<!-- CoverageTest makes this list -->\n";

    /** Prints stock's ops, as nd4j-ops.txt lists them. */
    static final class Listing {
        private Listing() {}

        public static void main(String[] arguments) {
            Nd4j.scalar(0);
            System.out.println(
                    "\n" + NativeOpsHolder.getInstance().getDeviceNativeOps().getAllCustomOps());
        }
    }

    private static Stream<String> nd4jNames() {
        return Resources.rowsOf("nd4j-ops.txt").map(row -> row.split(":")[0]);
    }

    private static long hashOf(String name) {
        return Ops.ALL.get(name).getHash();
    }

    @Test
    void theListingIsStocks() throws Exception {
        List<String> lines = Jvm.outputOf(Stock.command(Listing.class)).lines().toList();
        Set<String> theirs =
                Stream.of(lines.get(lines.size() - 1).split("(?<=;)")).collect(Collectors.toSet());
        assertEquals(theirs, Resources.rowsOf("nd4j-ops.txt").collect(Collectors.toSet()));
    }

    @Test
    void everyNameHasACall() {
        Set<Long> called = new NamedCases()
                .get()
                .map(one -> hashOf(one.name().split(" ")[0]))
                .collect(Collectors.toSet());
        assertEquals(
                List.of(),
                nd4jNames()
                        .filter(name -> Ops.has(name) && !called.contains(hashOf(name)))
                        .toList());
    }

    @ParameterizedTest
    @EnumSource
    void everyNumberHasACall(Family family) {
        Set<String> called = new NumberedCases()
                .get()
                .map(one -> one.name().split(" \\|")[0])
                .collect(Collectors.toSet());
        assertEquals(
                List.of(),
                IntStream.range(0, Family.NUMBERS)
                        .filter(family::has)
                        .mapToObj(number -> family + " " + number)
                        .filter(name -> !called.contains(name))
                        .toList());
    }

    /** With -Dupdate.manual=true, it writes the list first. */
    @Test
    void theManualListsTheMissingOps() throws IOException {
        // Of synonyms, the last in order is the one in small letters.
        Map<Long, String> missing = nd4jNames()
                .filter(name -> !Ops.has(name))
                .collect(Collectors.toMap(CoverageTest::hashOf, name -> name, ObjectUtils::max));
        String list = missing.values().stream()
                .sorted(String.CASE_INSENSITIVE_ORDER)
                .collect(Collectors.joining("`, `", "`", "`."));
        String page = Files.readString(MANUAL);
        int start = page.indexOf(LIST_START) + LIST_START.length();
        String expected = page.substring(0, start) + list + page.substring(page.indexOf('\n', start));
        if (Boolean.getBoolean("update.manual")) {
            Files.writeString(MANUAL, expected);
        }
        assertEquals(expected, Files.readString(MANUAL), "Run this test with -Dupdate.manual=true");
    }
}
