package org.sdops.nd4j;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;

/** The custom ops that sdops has no op for, and runs as formulas. The gradient of the formula is the op's `_bp`. */
final class GraphCalls {
    private static final String GRADIENT = "_bp";

    /** From the op's own inputs and I arguments. */
    private static final Map<String, BiFunction<View[], long[], Formula>> FORMULAS = Map.of(
            "conv1d", Convolution::of,
            "dot_product_attention", (inputs, i) -> Attention.of(false, inputs, i),
            "multi_head_dot_product_attention", (inputs, i) -> Attention.of(true, inputs, i));

    static final Set<String> NAMES = FORMULAS.keySet().stream()
            .flatMap(name -> Stream.of(name, name + GRADIENT))
            .collect(Collectors.toUnmodifiableSet());

    private GraphCalls() {}

    /** For a call whose arrays have one float type. Null if sdops does not take them or the arguments. */
    static Call of(NamedCall call) {
        boolean isGradient = call.op().endsWith(GRADIENT);
        List<View> inputs = new ArrayList<>(List.of(call.inputs()));
        DataType type = inputs.get(0).type();
        if (type != DataType.FLOAT && type != DataType.DOUBLE
                || Arrays.stream(call.inputs()).anyMatch(input -> input.array().isEmpty())
                || call.outputs().length >= (isGradient ? inputs.size() : 2)) {
            return null;
        }
        // The upstream gradient follows the inputs that get a gradient, and a mask follows that.
        View upstream = isGradient ? inputs.remove(call.outputs().length) : null;
        View[] own = inputs.toArray(View[]::new);
        Formula formula = FORMULAS.get(call.op().replace(GRADIENT, "")).apply(own, call.i());
        return formula == null ? null : new GraphCall(formula, own, upstream, call.outputs());
    }
}
