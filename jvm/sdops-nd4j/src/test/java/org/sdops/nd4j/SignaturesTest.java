package org.sdops.nd4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.sdops.nd4j.ExecutionerTest.onStock;
import static org.sdops.nd4j.ExecutionerTest.valuesOf;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;
import org.sdops.Arguments;
import org.sdops.DataType;
import org.sdops.NDArray;
import org.sdops.Ops;

/** An op that shares its name with one of ND4J's takes the same inputs and arguments, and gives the same results. */
class SignaturesTest {
    private final Random random = new Random(1);

    private static List<String> words(String text) {
        return text == null ? List.of() : List.of(text.split(" "));
    }

    /**
     * "2x3" has values of either sign, "+2x3" positive ones, and "^3x3" is positive definite. "#1:0" is a list of
     * integers, "=#1:0" one of int32, and "#1:0/2:3" pairs.
     */
    private NDArray arrayOf(String text) {
        if (text.startsWith("=")) {
            return arrayOf(text.substring(1)).cast(DataType.INT);
        }
        if (text.startsWith("^")) {
            NDArray factor = arrayOf(text.substring(1));
            return factor.einsum("...ij,...kj", List.of(factor)).add(NDArray.eye(DataType.DOUBLE, factor.size(-1)));
        }
        long[] numbers = Arrays.stream(text.replaceAll("[+#]", "").split("[x:/]"))
                .mapToLong(Long::parseLong)
                .toArray();
        if (text.startsWith("#")) {
            return text.contains("/") ? NDArray.create(numbers, numbers.length / 2, 2) : NDArray.create(numbers);
        }
        long length = Arrays.stream(numbers).reduce(1, Math::multiplyExact);
        return NDArray.create(
                random.doubles(length, text.startsWith("+") ? 0.5 : -3, 3).toArray(), numbers);
    }

    private static INDArray inNd4j(NDArray array) {
        INDArray copy = Nd4j.createFromArray(array.toDoubleVector()).reshape(array.shape());
        return copy.castTo(
                org.nd4j.linalg.api.buffer.DataType.valueOf(array.dataType().name()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            clipbyvalue       | 2x3              | -1 2               |            |
            relu              | 2x3              | 0.5                |            |
            relu6_bp          | 2x9 2x9          | 0                  |            |
            thresholdedrelu   | 2x9              | 0.5                |            |
            elu_bp            | 2x3 2x3          | 0.5                |            |
            selu_bp           | 2x3 2x3          |                    |            |
            hardsigmoid_bp    | 2x9 2x9          |                    |            |
            prelu_bp          | 2x3 3 2x3        |                    |            |
            digamma           | +2x3             |                    |            |
            reduce_variance   | 2x3              |                    | 1          | true true
            reduce_stdev_bp   | 2x3 2            |                    | 1          | false true
            reduce_norm2_bp   | 2x3 3            |                    | 0          |
            reduce_prod_bp    | 2x3 2            |                    | 1          |
            reduce_logsumexp  | 2x3              | 1                  | 1          |
            argmin            | 2x3              |                    | 1          |
            cumsum            | 2x3              |                    | 1 1 1      |
            cumsum            | 2x3              |                    | 0 0        |
            log_softmax       | 2x3              |                    | 1          |
            standardize       | 2x3x4            |                    | 1 2        |
            standardize_bp    | 2x5 2x5          |                    | 1          |
            layer_norm        | 2x3x4 3 3        |                    | 1          |
            layer_norm        | 2x3x4 4          |                    | 2          | false
            layer_norm_bp     | 2x5 5 5 2x5      |                    | 1          | true
            matmul            | 3x2 4x3          | 2 0                | 1 1 1      |
            matmul            | 5x2x3 5x3x4      |                    |            |
            matmul_bp         | 3x2 3x4 2x4      |                    | 1 0 0      |
            transpose         | 2x3x4            |                    |            |
            expand_dims       | 2x3              |                    | -1         |
            squeeze           | 1x3x1            |                    | 2          |
            slice             | 4x5              |                    | 1 2 2 -1   |
            slice_bp          | 4x5 2x3          |                    | 1 2 2 3    |
            reverse           | 2x3              |                    | 1          |
            tile              | 2x3              |                    | 2 3        |
            stack             | 2x3 2x3          |                    | 1          |
            unstack           | 2x3              |                    | 1          |
            split             | 2x6              |                    | 3 1        |
            split_v           | 2x6 #1:5         |                    | 1          |
            gather            | 2x3 #2:0         |                    | 1          |
            gather            | 2x3              |                    | 1 2 0      |
            scatter_add       | 3x2 #2:0:2 3x2   |                    |            |
            onehot            | #2:-1:7          | 5 1                | 0 3        |
            triu              | 3x4              |                    | 1          |
            range             |                  | 1 3 0.5            |            |
            fill              | #2:3             | 7                  |            |
            biasadd           | 2x3x4x5 3        |                    |            | true
            biasadd_bp        | 2x3 3 2x3        |                    |            | false
            pad               | 2x3 #1:0/2:1     | 7                  | 0          |
            pad               | 3x4 #1:2/2:0     |                    | 1          |
            pad               | 3x4 #1:2/2:0     |                    | 2          |
            mirror_pad        | 3x4 #1:2/2:0     |                    | 1          |
            depth_to_space    | 2x8x2x3          |                    | 2 0        |
            space_to_depth    | 2x4x6x3          |                    | 2 1        |
            space_to_batch    | 2x3x4x2 #1:0/0:2 |                    | 2          |
            batch_to_space    | 8x2x3x2 #1:0/0:2 |                    | 2          |
            space_to_batch_nd | 2x5x2 #3 #1:0/   |                    |            |
            batch_to_space_nd | 6x2x2 #3 #1:0/   |                    |            |
            lrn               | 2x2x3x6          | 2 0.1 0.75         | 2          |
            resize_bilinear   | 2x3x4x2          |                    | 5 7        | true false
            resize_bilinear   | 2x3x4x2          |                    | 5 3        | false true
            resize_nearest_neighbor | 2x3x4x2    |                    | 5 7        | false false
            resize_nearest_neighbor | 2x3x4x2    |                    | 7 3        | true false
            resize_nearest_neighbor | 2x3x4x2    |                    | 5 7        | false true
            maxpool3dnew      | 2x2x4x5x4        |                    | 2 3 2 1 2 2 0 1 0 1 1 1 0 0 0 |
            avgpool3dnew      | 2x4x5x4x2        |                    | 2 3 2 1 2 2 0 0 0 1 1 1 1 0 1 |
            avgpool3dnew_bp   | 1x2x2x4x3 1x2x1x2x2 |                 | 2 2 2 1 2 1 0 0 0 1 1 1 0 0 0 |
            non_max_suppression | +20x4 20       | 0.2 -1             | 9          |
            cumprod           | 2x3              |                    | 1 1 1      |
            unique            | #3:1:3:2         |                    |            |
            unique_with_counts | #3:1:3:2         |                    |            |
            histogram         | 40               |                    | 5          |
            bincount          | =#3:1:3:0 4      |                    | 6 9        |
            scatter_upd       | 4x2 #3:1 2x2     |                    |            |
            scatter_sub       | 4x2 #3:1:3 3x2   |                    |            |
            scatter_mul       | 4x2 #3:1:3 3x2   |                    |            |
            scatter_min       | 4x2 #3:1:3 3x2   |                    |            |
            scatter_max       | 4x2 #3:1:3 3x2   |                    |            |
            scatter_nd        | #1:0/2:1 2 #3:2  |                    |            |
            scatter_nd_update | 3x2 #1:0/2:1 2   |                    |            |
            scatter_nd_add    | 3x2 #1:0/2:1 2   |                    |            |
            scatter_nd_sub    | 3x2 #1:0/2:1 2   |                    |            |
            segment_sum       | 4x2 #0:0:2:2     |                    |            |
            segment_prod      | 4x2 #0:0:2:2     |                    |            |
            segment_min       | 4x2 #0:0:2:2     |                    |            |
            segment_max       | 4x2 #0:0:2:2     |                    |            |
            segment_mean      | 4x2 #0:0:2:2     |                    |            |
            unsorted_segment_sum | 4x2 #2:0:2:0     |                    | 3          |
            unsorted_segment_prod | 4x2 #2:0:2:0     |                    | 3          |
            unsorted_segment_min | 4x2 #2:0:2:0     |                    | 3          |
            unsorted_segment_max | 4x2 #2:0:2:0     |                    | 3          |
            unsorted_segment_mean | 4x2 #2:0:2:0     |                    | 3          |
            unsorted_segment_sqrt_n | 4x2 #2:0:2:0     |                    | 3          |
            roll              | 3x4              |                    | 4          |
            roll              | 3x4              |                    | 1 0 1      |
            repeat            | 2x3              |                    | 2 1        |
            repeat            | 2x3              |                    | 1 2 0      |
            diag              | 2x3              |                    |            |
            diag_part         | 2x2x2x2          |                    |            |
            matrix_diag       | 2x3              |                    |            |
            matrix_diag_part  | 2x3x4            |                    |            |
            matrix_set_diag   | 2x3x4 2x3        |                    |            |
            matrix_band_part  | 2x4x4            |                    | 1 2        |
            trace             | 2x3x3            |                    |            |
            tensormmul        | 2x3x4 4x5x2      |                    | 2 0 2 2 2 0 |
            solve             | 2x3x3 2x3x2      |                    |            | false
            solve             | 3x3 3x2          |                    |            | true
            triangular_solve  | 3x3 3x2          |                    |            | true false
            triangular_solve  | 3x3 3x2          |                    |            | false true
            lstsq             | 5x3 5x2          | 0                  |            | true
            lstsq             | 5x3 5x2          | 0.5                |            | true
            matrix_inverse    | 2x3x3            |                    |            |
            matrix_determinant | 2x3x3            |                    |            |
            log_matrix_determinant | 2x3x3            |                    |            |
            logdet            | ^2x3x3           |                    |            |
            cholesky          | ^2x3x3           |                    |            |
            lu                | 2x3x3            |                    |            |
            svd               | 4x3              |                    | 0 0 16     |
            bitwise_xor       | #12:-1 #10:1     |                    |            |
            toggle_bits       | #12:-1           |                    |            |
            shift_bits        | #12:-1 #3:1      |                    |            |
            rshift_bits       | #12:-8 #2:1      |                    |            |
            cyclic_shift_bits | #12:5 #61:1      |                    |            |
            cyclic_rshift_bits | #12:5 #3:1       |                    |            |
            sgd_updater       | 5                | 0.1                |            |
            nesterovs_updater | 5 5              | 0.1 0.9            |            |
            rms_prop_updater  | 5 +5             | 0.1 0.9 0.01       |            |
            ada_grad_updater  | 5 +5             | 0.1 0.01           |            |
            adam_updater      | 5 +5 5           | 0.1 0.9 0.99 0.01  | 3          |
            """)
    void agreesWithStockNd4j(String op, String inputs, String t, String i, String b) {
        NDArray[] arrays = words(inputs).stream().map(this::arrayOf).toArray(NDArray[]::new);
        double[] floats = words(t).stream().mapToDouble(Double::parseDouble).toArray();
        long[] integers = words(i).stream().mapToLong(Long::parseLong).toArray();
        boolean[] flags = new boolean[words(b).size()];
        for (int k = 0; k < flags.length; k++) {
            flags[k] = Boolean.parseBoolean(words(b).get(k));
        }
        NDArray[] ours =
                Ops.exec(op, Arguments.NONE.withT(floats).withI(integers).withB(flags), arrays);

        DynamicCustomOp call = DynamicCustomOp.builder(op).build();
        Arrays.stream(arrays).forEach(array -> call.addInputArgument(inNd4j(array)));
        call.addTArgument(floats);
        call.addIArgument(integers);
        call.addBArgument(flags);
        onStock(() -> Nd4j.exec(call)[0]);
        assertEquals(call.numOutputArguments(), ours.length);
        for (int k = 0; k < ours.length; k++) {
            assertArrayEquals(call.getOutputArgument(k).shape(), ours[k].shape());
            assertArrayEquals(valuesOf(call.getOutputArgument(k)), ours[k].toDoubleVector(), 1e-5);
        }
    }
}
