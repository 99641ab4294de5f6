package org.sdops.nd4j.backend;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Random;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.NativeOpsHolder;

/** A bad call is an exception that names the cause, and the back end works on. */
class RefusalTest {
    private static Arguments refusal(String words, Executable call) {
        return Arguments.of(words, call);
    }

    private static void run(String name, String inputs, String arguments) {
        Nd4j.exec(NamedCases.opOf(
                name, NamedCases.inputsOf(new Operands(DataType.FLOAT, Operands.Layout.C), inputs), arguments));
    }

    private static INDArray closed() {
        INDArray array = Nd4j.ones(4);
        array.close();
        return array;
    }

    static Stream<Arguments> refusals() {
        return Stream.of(
                refusal("lacks the op knn_mindistance. The drop-in", () -> run("knn_mindistance", "[3] [3] [3]", "")),
                refusal("lacks ops on strings", () -> Nd4j.concat(0, Nd4j.create("a", "b"), Nd4j.create("c", "d"))),
                refusal(
                        "lacks the native function",
                        () -> NativeOpsHolder.getInstance().getDeviceNativeOps().getAllOperations()),
                refusal("no op nonesuch", () -> run("nonesuch", "[3]", "")),
                refusal("matmul", () -> run("matmul", "[3,4] [5,2]", "")),
                refusal("add", () -> run("add", "[3]", "")),
                refusal("gather", () -> run("gather", "[3,4] {3}", "i 0")),
                refusal("reduce_sum", () -> run("reduce_sum", "[3,4]", "i 7")),
                refusal("conv2d", () -> run("conv2d", "[1,1,4,4] [2,2,1,1]", "i 2 2 0 0 0 0 1 1 0 0")),
                refusal(
                        "add",
                        () -> Nd4j.exec(new DynamicCustomOp(
                                "add", new INDArray[] {Nd4j.ones(9), Nd4j.ones(9)}, new INDArray[] {Nd4j.ones(2)}))),
                refusal(
                        "beyond its buffer",
                        () -> Nd4j.create(Nd4j.createBuffer(4), new long[] {2, 2}, new long[] {1 << 20, 1}, 0, 'c')
                                .sum(0)),
                refusal(
                        "closed",
                        () -> Nd4j.exec(
                                new DynamicCustomOp("tanh", new INDArray[] {closed()}, new INDArray[] {Nd4j.ones(4)}))),
                refusal("closed", () -> Nd4j.sort(closed(), true)),
                refusal("bytes", () -> Nd4j.create(DataType.FLOAT, 1L << 30, 1L << 20)),
                refusal(
                        "Cast the array first",
                        () -> Nd4j.createFromArray(100, 200).div(255.0)),
                refusal(
                        "does not fit",
                        () -> Nd4j.getMemoryManager()
                                .memcpy(Nd4j.create(4).data(), Nd4j.ones(9999).data())),
                refusal("npy", () -> Nd4j.createNpyFromByteArray(new byte[] {1, 2, 3})));
    }

    @ParameterizedTest
    @MethodSource("refusals")
    void aBadCallIsAnException(String words, Executable call) {
        String story = ExceptionUtils.getStackTrace(assertThrows(RuntimeException.class, call))
                .replaceAll("\\tat .*", "");
        assertTrue(story.contains(words), story);
        assertEquals(6, Nd4j.ones(2, 3).sumNumber().intValue());
    }

    @Test
    void aViewOfAClosedArrayIsRefusedByOpsAndReachesNoOtherArray() {
        INDArray array = Nd4j.ones(100, 100);
        INDArray row = array.getRow(7);
        array.close();
        assertThrows(RuntimeException.class, () -> row.mul(2));
        INDArray next = Nd4j.zeros(100, 100);
        row.putScalar(0, 5);
        assertEquals(0, next.sumNumber().intValue());
    }

    /** Each op gets its table's call with one input or argument spoilt. It may run or throw. */
    @Test
    void noSpoiltCallKillsTheJvm() {
        Random random = new Random(1);
        String[] inputs = {
            "[]", "[1]", "[7]", "[2,0]", "[5,2]", "[2,2,2]", "[1,2,3,2,1]", "{-9}", "{99,0}", "{0}", "b[3]"
        };
        String[] numbers = {"0", "-1", "-7", "1", "2", "99"};
        long refused = 0;
        for (String row : Resources.rowsOf("named-calls.txt").toList()) {
            String[] cells = (row + "|||").split("\\s*\\|\\s*", -1);
            for (String name : cells[0].replaceAll("[*~]", "").split(" ")) {
                for (int turn = 0; turn < 12; turn++) {
                    String[] given = cells[1].split(" ");
                    String[] arguments = cells[2].split(" ");
                    int place = random.nextInt(arguments.length);
                    if (turn % 2 == 0 && arguments[place].matches("-?\\d+")) {
                        arguments[place] = numbers[random.nextInt(numbers.length)];
                    } else {
                        given[random.nextInt(given.length)] = inputs[random.nextInt(inputs.length)];
                    }
                    try {
                        run(name, String.join(" ", given), String.join(" ", arguments));
                    } catch (RuntimeException refusal) {
                        refused++;
                    }
                }
            }
        }
        assertTrue(refused > 1000, "Only " + refused + " calls were refused");
    }
}
