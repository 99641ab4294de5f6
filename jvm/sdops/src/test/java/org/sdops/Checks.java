package org.sdops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.function.Executable;

final class Checks {
    private Checks() {}

    static NDArray vector(double... values) {
        return NDArray.create(values);
    }

    static void assertHolds(NDArray array, double... values) {
        assertArrayEquals(values, array.toDoubleVector());
    }

    static void assertRefused(String cause, Executable attempt) {
        String message = assertThrows(SdopsException.class, attempt, cause).getMessage();
        assertTrue(message.contains(cause), message);
    }
}
