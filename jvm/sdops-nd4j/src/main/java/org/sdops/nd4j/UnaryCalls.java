package org.sdops.nd4j;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Conditions.ConditionMode;

/** ND4J's numbered ops of one array, under sdops's names. A derivative is a gradient op, with ones for g. */
final class UnaryCalls {
    private static final Map<Op.Type, Map<Integer, String>> NAMES = new EnumMap<>(Map.of(
            Op.Type.TRANSFORM_ANY,
            numbered("0 cast"),
            Op.Type.TRANSFORM_BOOL,
            numbered("1 isinf, 2 isnan, 3 isfinite"),
            Op.Type.TRANSFORM_FLOAT,
            numbered("1 sqrt, 3 rsqrt"),
            Op.Type.TRANSFORM_SAME,
            numbered("0 abs, 1 sign, 3 neg, 4 round, 5 timesoneminus, 6 cube, 7 reversesubtract, 11 reciprocal,"
                    + " 12 square, 13 clipbyvalue, 17 ceil, 18 floor"),
            Op.Type.TRANSFORM_STRICT,
            numbered("4 tanh_bp, 5 hardtanh_bp, 6 sigmoid_bp, 7 softsign_bp, 8 tan_bp, 9 selu_bp, 10 hardsigmoid_bp,"
                    + " 13 swish_bp, 21 cube_bp, 22 cos, 23 exp, 24 log, 26 sigmoid, 27 sin, 28 softplus, 29 tanh,"
                    + " 30 acos, 31 asin, 32 atan, 33 hardtanh, 34 softsign, 36 hardsigmoid, 39 sinh, 40 cosh, 41 tan,"
                    + " 42 selu, 43 swish, 44 log1p, 45 erf, 46 acosh, 47 asinh, 48 rint, 49 logsigmoid, 50 erfc,"
                    + " 51 expm1, 52 atanh, 53 gelu, 54 gelu_bp, 55 precise_gelu, 56 precise_gelu_bp, 57 mish,"
                    + " 58 mish_bp"),
            // These take ND4J's scalar as their attribute.
            Op.Type.SCALAR,
            numbered("35 lrelu, 36 lrelu_bp, 39 relu, 40 relu6, 41 relu_bp")));

    private static final Map<DataType, View> ONES = new ConcurrentHashMap<>();

    private UnaryCalls() {}

    /** Reads a list such as "1 sqrt, 3 rsqrt". */
    static Map<Integer, String> numbered(String list) {
        Map<Integer, String> names = new HashMap<>();
        Arrays.stream(list.split(", "))
                .map(entry -> entry.split(" "))
                .forEach(words -> names.put(Integer.valueOf(words[0]), words[1]));
        return names;
    }

    /** Null for an op that is not listed. */
    static String nameOf(Op.Type type, int number) {
        return NAMES.getOrDefault(type, Map.of()).get(number);
    }

    /** Null if sdops does not take these arrays. */
    static Call of(String name, Op op, INDArray x, INDArray z) {
        View input = View.of(x, x.shape());
        View output = View.of(z, x.shape());
        if (input == null || output == null) {
            return null;
        }
        NamedCall call = NamedCall.of(name, output, input);
        if ("cast".equals(name)) {
            // Out of range, ND4J's integers wrap, and sdops's saturate.
            return x.isR() && z.isZ() ? null : call.withI(z.dataType().toInt());
        }
        if (!x.isR() || z.dataType() != (name.startsWith("is") ? DataType.BOOL : x.dataType())) {
            return null;
        }
        if ("clipbyvalue".equals(name)) {
            return clipping(call, op.extraArgs());
        }
        if (name.endsWith("_bp") || "reversesubtract".equals(name)) {
            call = NamedCall.of(name, output, input, one(x.dataType()).repeated(x.shape()));
        }
        return op instanceof ScalarOp scalar ? call.withT(scalar.scalar().getDouble(0)) : call;
    }

    /** CompareAndSet has a bound, a new value, a tolerance and a mode. DL4J's losses set what is past a bound to it. */
    private static Call clipping(NamedCall call, Object[] arguments) {
        if (arguments == null
                || arguments.length != 4
                || !(arguments[0] instanceof Double bound && arguments[3] instanceof Double mode)
                || bound.isNaN()
                || !bound.equals(arguments[1])) {
            return null;
        }
        if (mode == ConditionMode.LESS_THAN.index) {
            return call.withT(bound, Double.POSITIVE_INFINITY);
        }
        return mode == ConditionMode.GREATER_THAN.index ? call.withT(Double.NEGATIVE_INFINITY, bound) : null;
    }

    @SuppressWarnings("try")
    private static View one(DataType type) {
        return ONES.computeIfAbsent(type, key -> {
            try (MemoryWorkspace outside = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
                return View.of(Nd4j.scalar(key, 1));
            }
        });
    }
}
