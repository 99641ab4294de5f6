package org.sdops.nd4j;

import java.lang.ref.Reference;
import java.util.List;
import java.util.Set;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.sdops.internal.Frame;
import org.sdops.internal.Registry;
import org.sdops.internal.Tables;

/** ND4J's custom ops, through execCustomOp. */
final class CustomCalls {
    /** libnd4j's broadcastable family, under all its names. The others of sdops's ops are left to ND4J. */
    private static final Set<String> LISTED = Set.of(("Pow add subtract Sub sub reversesubtract RSub multiply Mul"
                    + " squaredsubtract squareddifference divide Div reversedivide RDiv realdiv RealDiv divide_no_nan"
                    + " floordiv truncatediv floormod mod reversemod maximum minimum assign set copy tf_atan2 igamma"
                    + " igammac PowDerivative equals equal not_equals less less_equal greater greater_equal"
                    + " boolean_and boolean_or boolean_xor meshgrid percentile")
            .split(" "));
    /** ND4J's gradient ops take none, and sdops's would read them as the gradients wanted. */
    private static final boolean[] NO_BOOLEANS = {};

    private CustomCalls() {}

    static boolean covers(String name) {
        return Registry.OPS.containsKey(name)
                && LISTED.contains(name.endsWith("_bp") ? name.substring(0, name.length() - 3) : name);
    }

    /** Returns false, having written nothing, if sdops does not take the call. */
    static boolean run(CustomOp op, OpContext context) {
        List<INDArray> inputs = context.getInputArrays();
        List<INDArray> outputs = context.getOutputArrays();
        Tables from = tablesOf(inputs);
        Tables to = tablesOf(outputs);
        if (from == null || to == null || changesType(inputs, outputs)) {
            return false;
        }
        double[] t = context.getTArguments().stream()
                .mapToDouble(Double::doubleValue)
                .toArray();
        long[] i = context.getIArguments().stream().mapToLong(Long::longValue).toArray();
        try (Frame frame = new Frame()) {
            return Tables.execute(
                            frame,
                            Registry.OPS.get(op.opName()).hash(),
                            from,
                            to,
                            t,
                            i,
                            NO_BOOLEANS,
                            op.isInplaceCall())
                    == 0;
        } finally {
            Reference.reachabilityFence(inputs);
            Reference.reachabilityFence(outputs);
        }
    }

    /** ND4J gives some ops, such as fmod, an output of its default type, and then refuses the call itself. */
    private static boolean changesType(List<INDArray> inputs, List<INDArray> outputs) {
        List<DataType> types =
                inputs.stream().map(INDArray::dataType).distinct().toList();
        return types.size() == 1
                && outputs.stream().anyMatch(output -> !output.isB() && output.dataType() != types.get(0));
    }

    private static Tables tablesOf(List<INDArray> arrays) {
        Tables tables = new Tables(arrays.size());
        for (int i = 0; i < arrays.size(); i++) {
            if (!Addresses.isPlain(arrays.get(i))) {
                return null;
            }
            tables.set(i, Addresses.data(arrays.get(i)), false, Addresses.shapeInfo(arrays.get(i)));
        }
        return tables;
    }
}
