package org.sdops.nd4j.backend;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;

/** The back end gives what stock ND4J gives, but for the listed differences. */
class DifferentialTest {
    @TempDir
    Path folder;

    /** A line for each case that differs. Stock is no oracle where it fails, but must run each call in some form. */
    private static List<String> faultsOf(Supplier<Stream<Case>> cases, Map<String, Outcome> stock) {
        List<String> faults = new ArrayList<>();
        Map<String, Case> unchecked = new LinkedHashMap<>();
        Set<String> checked = new TreeSet<>();
        for (Case one : cases.get().toList()) {
            Outcome own = one.run();
            Outcome theirs = stock.getOrDefault(one.stockId(one.type()), Outcome.failed("it is not run"));
            if (theirs.failure() != null) {
                unchecked.putIfAbsent(one.name(), one);
                if (own.failure() != null && one.layout() != Operands.Layout.EMPTY && Differences.has("fails", one)) {
                    faults.add(one.id() + ": " + own.failure());
                }
                continue;
            }
            checked.add(one.name());
            // Stock rounds 16-bit floats at each step, so their values are held to those in float32.
            Outcome wide =
                    one.type().width() == 2 && one.type().isFPType() ? stock.get(one.stockId(DataType.FLOAT)) : null;
            String difference =
                    own.differenceFrom(theirs, wide == null || wide.failure() != null ? theirs : wide, one.tolerance());
            if (difference != null && !Differences.has("differs", one)) {
                faults.add(one.id() + ": " + difference);
            }
        }
        unchecked.keySet().removeAll(checked);
        unchecked.values().stream()
                .filter(one -> !Differences.has("fails", one) && !Differences.killsStock(one))
                .forEach(one -> faults.add(
                        one.id() + ": stock fails: " + stock.get(one.id()).failure()));
        return faults;
    }

    @ParameterizedTest
    @ValueSource(classes = {NamedCases.class, NumberedCases.class, ArrayCases.class, NetworkCases.class})
    void casesAgreeWithStock(Class<? extends Supplier<Stream<Case>>> cases) throws Exception {
        List<String> faults = faultsOf(cases.getDeclaredConstructor().newInstance(), Stock.outcomesOf(cases, folder));
        assertEquals("", String.join("\n", faults));
    }
}
