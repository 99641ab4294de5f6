package org.sdops.nd4j.backend;

import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** The calls of named-calls.txt. */
final class NamedCases implements Supplier<Stream<Case>> {
    @Override
    public Stream<Case> get() {
        return Resources.rowsOf("named-calls.txt").flatMap(row -> {
            String[] cells = (row + "|||").split("\\s*\\|\\s*", -1);
            List<DataType> types = Operands.typesOf(cells[3].isEmpty() ? "F" : cells[3]);
            return Stream.of(cells[0].split(" ")).flatMap(word -> casesOf(word, cells[1], cells[2], types));
        });
    }

    private static Stream<Case> casesOf(String word, String inputs, String arguments, List<DataType> types) {
        String name = word.replaceAll("[*~]", "");
        String rest = " | " + inputs + " | " + arguments;
        Function<String, Stream<Case>> plain = op -> Case.inEachForm(
                op + rest, types, given -> run(op, inputsOf(given, inputs), arguments, inputs.contains("!")));
        if (!word.endsWith("*")) {
            return word.endsWith("~")
                    ? Stream.concat(plain.apply(name), plain.apply(name + "_grad"))
                    : plain.apply(name);
        }
        List<DataType> floats = types.stream().filter(DataType::isFPType).toList();
        return Stream.concat(plain.apply(name), Case.inEachForm(name + "_bp" + rest, floats, given -> {
            List<INDArray> all = inputsOf(given, inputs);
            all.add(given.random(
                    "", opOf(name, all, arguments).calculateOutputShape().get(0).getShape()));
            return run(name + "_bp", all, arguments, false);
        }));
    }

    static List<INDArray> inputsOf(Operands given, String words) {
        return Stream.of(words.split(" "))
                .filter(word -> !word.isEmpty())
                .map(given::of)
                .collect(Collectors.toList());
    }

    private static List<INDArray> run(String name, List<INDArray> inputs, String arguments, boolean inPlace) {
        DynamicCustomOp op = opOf(name, inputs, arguments);
        if (inPlace) {
            op.addOutputArgument(inputs.get(0));
        }
        return List.of(Nd4j.exec(op));
    }

    /** Each of the letters t, i, b and d is followed by arguments of that list. */
    static DynamicCustomOp opOf(String name, List<INDArray> inputs, String arguments) {
        DynamicCustomOp op = new DynamicCustomOp(name, inputs.toArray(new INDArray[0]), null);
        String list = "";
        for (String word : arguments.split(" ")) {
            switch (word.matches("[tibd]?") ? "" : list) {
                case "t" -> op.addTArgument(Double.parseDouble(word));
                case "i" -> op.addIArgument(Long.parseLong(word));
                case "b" -> op.addBArgument(Boolean.parseBoolean(word));
                case "d" -> op.addDArgument(DataType.valueOf(word));
                default -> list = word;
            }
        }
        return op;
    }
}
