package org.sdops.nd4j;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;

/** The custom ops that sdops takes, each with the arguments under which it means what ND4J's does. */
final class CustomCalls {
    private static final int ANY = Integer.MAX_VALUE;
    private static final Map<String, Predicate<NamedCall>> LISTED = new HashMap<>();

    static {
        String arithmetic = "Pow add subtract reversesubtract multiply squaredsubtract divide reversedivide realdiv"
                + " floordiv floormod mod reversemod maximum minimum divide_no_nan truncatediv"
                + " tf_atan2 igamma igammac PowDerivative";
        list(arithmetic, atMost(2, 0, 0, 0).and(CustomCalls::keepsType));
        list(gradientsOf(arithmetic + " assign"), atMost(3, 0, 0, 0).and(CustomCalls::keepsType));
        list(
                "Sub sub RSub Mul squareddifference Div RDiv RealDiv",
                atMost(2, 0, 0, 0).and(CustomCalls::keepsType));
        list("assign set copy", atMost(2, 0, 0, 0).and(CustomCalls::keepsType).and(CustomCalls::castsAsNd4j));
        list(
                "equals equal not_equals less less_equal greater greater_equal boolean_and boolean_or boolean_xor",
                atMost(2, 0, 0, 0).and(call -> keepsType(call) || haveType(call.outputs(), DataType.BOOL)));
        list("meshgrid", atMost(ANY, 0, 1, 0).and(CustomCalls::keepsType));
        list("percentile", atMost(1, 3, ANY, 0).and(CustomCalls::keepsType));

        list("identity square sigmoid tanh softplus softsign selu hardtanh hardsigmoid cube", floats(1, 0, 0, 0));
        list(gradientsOf("sigmoid tanh softplus softsign selu hardtanh hardsigmoid cube"), floats(2, 0, 0, 0));
        list("relu relu6 lrelu elu thresholdedrelu", floats(1, 1, 0, 0).and(call -> call.t().length == 1));
        list(gradientsOf("lrelu elu thresholdedrelu"), floats(2, 1, 0, 0).and(call -> call.t().length == 1));
        // ND4J's gradients of these ignore the cutoff.
        list(gradientsOf("relu relu6"), floats(2, 1, 0, 0).and(call -> call.t().length == 0 || call.t()[0] == 0));
        list("clipbyvalue", floats(1, 2, 0, 0).and(call -> call.t().length == 2 && call.t()[0] < call.t()[1]));

        list("softmax log_softmax", floats(1, 0, 1, 0));
        list("softmax_bp", floats(2, 0, 1, 0));
        list("standardize", floats(1, 0, ANY, 0).and(CustomCalls::hasAxes));
        list("standardize_bp", floats(2, 0, ANY, 0).and(CustomCalls::hasAxes));
        list("layer_norm", floats(3, 0, ANY, 1).and(CustomCalls::hasAxes).and(CustomCalls::hasVectorGain));
        list("layer_norm_bp", floats(4, 0, ANY, 1).and(CustomCalls::hasAxes).and(CustomCalls::hasVectorGain));
        list("argmax argmin", atMost(1, 0, ANY, 1).and(CustomCalls::hasOutputs));
        list(gradientsOf("reduce_sum reduce_mean"), floats(2, 0, ANY, 1));

        // With alpha 0, BLAS does not read the factors, which may hold NaN.
        list(
                "matmul mmul",
                floats(2, 2, 3, 0)
                        .and(CustomCalls::hasEqualRanks)
                        .and(call -> call.t().length == 0 || call.t()[0] != 0));
        list("matmul_bp", floats(3, 2, 3, 0).and(CustomCalls::hasEqualRanks).and(CustomCalls::isUnscaled));
        list("biasadd", floats(2, 0, 0, 1));
        list("biasadd_bp", floats(3, 0, 0, 1));
        list("concat stack", floats(ANY, 0, 1, 0).and(CustomCalls::hasEqualRanks));

        list("im2col", floats(1, 1, 11, 0));
        list("im2col_bp", floats(2, 0, 9, 0));
        list("col2im", floats(1, 0, 9, 0));
        list("maxpool2d avgpool2d", floats(1, 0, 11, 0).and(CustomCalls::poolsPlainly));
        list(gradientsOf("maxpool2d avgpool2d"), floats(2, 0, 11, 0).and(CustomCalls::poolsPlainly));
        list(String.join(" ", GraphCalls.NAMES), floats(9, 0, 7, 0));

        list("sgd_updater", floats(1, 1, 0, 0));
        list("nesterovs_updater", floats(2, 2, 0, 0));
        list("ada_grad_updater", floats(2, 2, 0, 0).and(CustomCalls::canHoldSquares));
        list("rms_prop_updater", floats(2, 3, 0, 0).and(CustomCalls::canHoldSquares));
        list("adam_updater", floats(3, 4, 1, 0).and(CustomCalls::canHoldSquares));
    }

    private CustomCalls() {}

    static Set<String> names() {
        return LISTED.keySet();
    }

    static boolean covers(String name) {
        return LISTED.containsKey(name);
    }

    // For an op that is covered, these give null if sdops does not take its arrays or arguments.

    static Call of(CustomOp op) {
        View[] inputs = viewsOf(op.inputArguments());
        View[] outputs = viewsOf(op.outputArguments());
        return ifTaken(
                op,
                new NamedCall(op.opName(), inputs, outputs, op.tArgs(), op.iArgs(), op.bArgs()),
                List.of(op.dArgs()));
    }

    static Call of(CustomOp op, OpContext context) {
        View[] inputs = viewsOf(context.getInputArrays());
        View[] outputs = viewsOf(context.getOutputArrays());
        double[] t = context.getTArguments().stream()
                .mapToDouble(Double::doubleValue)
                .toArray();
        long[] i = context.getIArguments().stream().mapToLong(Long::longValue).toArray();
        boolean[] b = new boolean[context.numBArguments()];
        for (int k = 0; k < b.length; k++) {
            b[k] = context.getBArguments().get(k);
        }
        return ifTaken(op, new NamedCall(op.opName(), inputs, outputs, t, i, b), context.getDArguments());
    }

    /** D arguments are not passed on, so they may only repeat the output's type. */
    private static Call ifTaken(CustomOp op, NamedCall call, List<DataType> types) {
        if (call.inputs() == null || call.outputs() == null || call.inputs().length == 0) {
            return null;
        }
        if (!hasOutputs(call) && !op.isInplaceCall()) {
            return null;
        }
        for (DataType type : types) {
            if (!haveType(call.outputs(), type)) {
                return null;
            }
        }
        if (!LISTED.get(call.op()).test(call)) {
            return null;
        }
        return GraphCalls.NAMES.contains(call.op()) ? GraphCalls.of(call) : call;
    }

    private static View[] viewsOf(List<INDArray> arrays) {
        View[] views = new View[arrays.size()];
        for (int k = 0; k < views.length; k++) {
            views[k] = View.of(arrays.get(k));
            if (views[k] == null) {
                return null;
            }
        }
        return views;
    }

    private static void list(String names, Predicate<NamedCall> takes) {
        for (String name : names.split(" ")) {
            LISTED.put(name, takes);
        }
    }

    private static String gradientsOf(String names) {
        return names.replace(" ", "_bp ") + "_bp";
    }

    /** The most inputs, and T, I and B arguments. */
    private static Predicate<NamedCall> atMost(int inputs, int t, int i, int b) {
        return call ->
                call.inputs().length <= inputs && call.t().length <= t && call.i().length <= i && call.b().length <= b;
    }

    /** Likewise, where all arrays have one float type. */
    private static Predicate<NamedCall> floats(int inputs, int t, int i, int b) {
        return atMost(inputs, t, i, b).and(CustomCalls::hasOutputs).and(call -> {
            DataType type = call.inputs()[0].type();
            return type.isFPType() && haveType(call.inputs(), type) && haveType(call.outputs(), type);
        });
    }

    private static boolean haveType(View[] views, DataType type) {
        return all(views, view -> view.type() == type);
    }

    private static boolean all(View[] views, Predicate<View> test) {
        for (View view : views) {
            if (!test.test(view)) {
                return false;
            }
        }
        return true;
    }

    /** ND4J gives some ops, such as fmod, an output of its default type, and then refuses the call itself. */
    private static boolean keepsType(NamedCall call) {
        DataType type = call.inputs()[0].type();
        return !haveType(call.inputs(), type) || haveType(call.outputs(), type);
    }

    /** Out of range, a float wraps in ND4J's integers, and saturates in sdops's. */
    private static boolean castsAsNd4j(NamedCall call) {
        boolean writesFloats = all(call.outputs(), output -> output.type().isFPType());
        return all(call.inputs(), input -> !input.type().isFPType())
                || writesFloats && call.inputs()[0].type().isFPType();
    }

    private static boolean hasOutputs(NamedCall call) {
        return call.outputs().length > 0;
    }

    private static boolean hasAxes(NamedCall call) {
        return call.i().length > 0;
    }

    private static boolean hasVectorGain(NamedCall call) {
        return call.inputs().length > 1 && call.inputs()[1].array().rank() == 1;
    }

    /** ND4J has rules of its own for vectors beside matrices, and for scalars. */
    private static boolean hasEqualRanks(NamedCall call) {
        int rank = call.inputs()[0].array().rank();
        return rank > 1 && all(call.inputs(), input -> input.array().rank() == rank);
    }

    /** A small gradient's square vanishes in float16. ND4J's step then shows it as NaN, where sdops's is just large. */
    private static boolean canHoldSquares(NamedCall call) {
        return call.inputs()[0].type() != DataType.FLOAT16;
    }

    /** ND4J has its own results for a window that may lie wholly in the padding, and for other divisors. */
    private static boolean poolsPlainly(NamedCall call) {
        long[] i = call.i();
        return i.length > 9 && i[4] < i[0] && i[5] < i[1] && i[6] == 1 && i[7] == 1 && (i[9] == 0 || i[9] == 1);
    }

    private static boolean isUnscaled(NamedCall call) {
        return (call.t().length < 1 || call.t()[0] == 1) && (call.t().length < 2 || call.t()[1] == 0);
    }
}
