package org.sdops.nd4j.backend;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Work that gives the same arrays on stock ND4J and on the back end.
 *
 * @param name unique with the type and the layout
 */
record Case(
        String name, DataType type, Operands.Layout layout, double tolerance, Function<Operands, List<INDArray>> work) {
    /** A case for each type and layout. Only float32, or else the first type, is tried on empty arrays. */
    static Stream<Case> inEachForm(String name, List<DataType> types, Function<Operands, List<INDArray>> work) {
        return types.stream()
                .flatMap(type -> Stream.of(Operands.Layout.values())
                        .filter(layout -> layout != Operands.Layout.EMPTY || type == types.get(0))
                        .map(layout -> new Case(name, type, layout, toleranceFor(type), work)));
    }

    /** Stock does some of float64's work in float32. */
    private static double toleranceFor(DataType type) {
        return type == DataType.BFLOAT16 ? 0.08 : type == DataType.FLOAT16 ? 0.01 : 1e-4;
    }

    /** A case that makes its own arrays, or takes them in float32 and C order. */
    static Case of(String name, double tolerance, Function<Operands, List<INDArray>> work) {
        return new Case(name, DataType.FLOAT, Operands.Layout.C, tolerance, work);
    }

    String id() {
        return idFor(type, layout);
    }

    /** Many of stock's ops ignore strides, so its result on dense arrays stands for every layout. */
    String stockId(DataType wanted) {
        return idFor(wanted, layout == Operands.Layout.EMPTY ? layout : Operands.Layout.C);
    }

    private String idFor(DataType own, Operands.Layout laidOut) {
        return name + " @ " + own + " " + laidOut;
    }

    Outcome run() {
        return Outcome.of(() -> work.apply(new Operands(type, layout)));
    }
}
