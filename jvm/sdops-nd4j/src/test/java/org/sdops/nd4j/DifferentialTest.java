package org.sdops.nd4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.sdops.nd4j.ExecutionerTest.onStock;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.impl.broadcast.BroadcastAddOp;
import org.nd4j.linalg.api.ops.impl.reduce.floating.SquaredNorm;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarAdd;
import org.nd4j.linalg.api.ops.impl.transforms.any.Assign;
import org.nd4j.linalg.api.ops.impl.transforms.comparison.CompareAndSet;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.Axpy;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.BooleanIndexing;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.sdops.nd4j.internal.CustomCalls;
import org.sdops.nd4j.internal.Family;

/** Each listed op beside stock ND4J's, on views, in either order, in place, and in workspaces. */
class DifferentialTest {
    /** Ops | inputs | T arguments | I arguments | B arguments. */
    private static final List<String> CUSTOM = """
            add subtract reversesubtract multiply squaredsubtract divide reversedivide realdiv | 3x4 4
            Sub sub RSub Mul squareddifference Div RDiv RealDiv divide_no_nan maximum minimum | 3x4 3x1
            Pow floordiv floormod mod tf_atan2 assign set copy | +3x4 +3x4
            equals equal not_equals less less_equal greater greater_equal | 3x4 4
            add_bp subtract_bp reversesubtract_bp multiply_bp divide_bp reversedivide_bp | 3x4 +4 3x4
            realdiv_bp squaredsubtract_bp Pow_bp maximum_bp minimum_bp floordiv_bp assign_bp | +3x4 +3x4 3x4
            meshgrid | 3 4
            identity square sigmoid tanh softplus softsign selu hardtanh hardsigmoid cube | 3x5
            sigmoid_bp tanh_bp softplus_bp softsign_bp selu_bp hardtanh_bp hardsigmoid_bp cube_bp | 3x5 3x5
            relu relu6 lrelu elu thresholdedrelu | 3x5 | 0.25
            lrelu_bp elu_bp thresholdedrelu_bp | 3x5 3x5 | 0.25
            relu_bp relu6_bp | 3x5 3x5 | 0
            clipbyvalue | 3x5 | -1 2
            softmax log_softmax | 3x5
            softmax | 3x4x5 | | 1
            softmax_bp | 3x5 3x5 | | 1
            standardize | 3x4x5 | | 1 2
            standardize_bp | 3x5 3x5 | | 1
            layer_norm | 3x5 5 5 | | 1 | true
            layer_norm | 2x3x4 4 | | 2 | false
            layer_norm_bp | 3x5 5 5 3x5 | | 1 | true
            layer_norm_bp | 3x5 5 3x5 | | 1 | false
            argmax argmin | 3x4x5 | | 1 | false
            argmax argmin | 3x5 | | 0 1 | true
            argmax argmin | 3x5
            reduce_sum_bp reduce_mean_bp | 3x4x5 3x5 | | 1 | false
            reduce_sum_bp reduce_mean_bp | 3x5 1x5 | | 0 | true
            matmul mmul | 3x4 4x5
            matmul | 4x3 5x4 | 2 0 | 1 1 0
            matmul | 3x4 4x5 | 0.5 1 | 0 0 0
            matmul | 3x4 4x1 | 1 0 | 0 0 0
            matmul | 2x3x4 2x4x5
            matmul_bp | 4x3 4x5 3x5 | 1 0 | 1 0 0
            biasadd | 2x3x4x5 3 | | | true
            biasadd | 3x5 5
            biasadd_bp | 2x3x4x5 3 2x3x4x5 | | | true
            biasadd_bp | 3x5 5 3x5 | | | false
            concat | 3x4 3x2 3x1 | | 1
            stack | 3x4 3x4 | | 1
            im2col | 2x3x6x5 | | 3 2 1 2 1 0 1 2 0
            im2col | 2x3x6x5 | 0.5 | 3 3 2 2 1 1 1 1 1
            im2col maxpool2d avgpool2d | 2x3x6x5 | | 3 2 2 1 1 0 1 1 2 0 0
            im2col_bp | 2x3x6x5 2x3x3x2x6x2 | | 3 2 1 2 1 0 1 2 0
            col2im | 2x3x3x2x6x2 | | 1 2 1 0 6 5 1 2 0
            maxpool2d avgpool2d | 2x3x7x6 | | 3 2 2 2 1 0 1 1 0 0 0
            maxpool2d avgpool2d | 2x7x6x3 | | 3 3 2 1 0 0 1 1 1 1 1
            maxpool2d avgpool2d | 2x3x6x8 | | 1 2 3 4 0 0 1 1 1 0 0
            maxpool2d_bp avgpool2d_bp | 2x3x7x6 2x3x4x3 | | 3 2 2 2 1 0 1 1 0 0 0
            maxpool2d_bp avgpool2d_bp | 2x7x6x3 2x4x6x3 | | 3 3 2 1 0 0 1 1 1 1 1
            conv1d | 2x3x7 3x3x4 4 | | 3 1 0 1 0
            conv1d | 2x7x3 2x3x4 1x4 | | 2 2 1 2 0 1 0
            conv1d | 2x3x8 3x3x4 | | 3 2 0 1 1 0 0
            conv1d | 2x8x3 5x3x4 | | 5 3 0 1 1 1 0
            conv1d | 2x3x7 4x3x5 5 | | 4 1 0 3 1 0 0
            conv1d | 2x3x7 3x3x4 4 | | 3 2 0 2 2 0 0
            conv1d | 2x3x7 1x3x4 4 | | 1 3 0 1 2 0 0
            conv1d_bp | 2x3x7 3x3x4 4 2x4x5 | | 3 1 0 1 0
            conv1d_bp | 2x7x3 2x3x4 4 2x4x4 | | 2 2 1 2 0 1 0
            conv1d_bp | 2x3x8 4x3x4 2x4x4 | | 4 2 0 2 1 0 0
            conv1d_bp | 2x3x7 3x3x4 4 2x4x4 | | 3 2 0 2 2 0 0
            conv2d | 2x3x7x6 3x2x3x4 4 | | 3 2 2 1 1 0 1 2 0 0 0
            conv2d | 2x7x6x3 4x3x3x2 | | 3 2 2 2 0 0 1 1 1 1 1
            conv2d | 2x3x7x6 4x2x2x3 1x4 | | 2 2 1 1 0 0 2 1 1 0 2
            conv2d_bp | 2x3x7x6 3x2x3x4 4 2x4x4x4 | | 3 2 2 1 1 0 1 2 0 0 0
            conv2d_bp | 2x7x6x3 4x3x3x2 2x4x3x4 | | 3 2 2 2 0 0 1 1 1 1 1
            conv3dnew | 2x3x4x5x4 2x3x2x3x4 4 | | 2 3 2 1 2 1 0 0 0 1 1 1 0 0 0
            conv3dnew | 2x4x5x4x3 2x3x2x3x4 | | 2 3 2 1 2 1 0 0 0 1 1 1 1 1 0
            conv3dnew_bp | 2x3x4x5x4 2x3x2x3x4 4 2x4x3x2x3 | | 2 3 2 1 2 1 0 0 0 1 1 1 0 0 0
            deconv2d | 2x3x4x5 3x2x4x3 4 | | 3 2 2 1 1 0 1 2 0 0 0
            deconv2d | 2x4x5x3 3x2x4x3 | | 3 2 2 2 0 0 1 1 1 1 0
            deconv2d | 2x3x4x5 2x1x4x3 4 | | 2 1 3 2 0 0 1 1 1 0 0
            deconv2d_bp | 2x3x4x5 3x2x4x3 4 2x4x7x7 | | 3 2 2 1 1 0 1 2 0 0 0
            deconv2d_bp | 2x4x5x3 3x2x4x3 2x8x10x4 | | 3 2 2 2 0 0 1 1 1 1 0
            deconv3d | 2x3x2x3x2 2x3x2x4x3 4 | | 2 3 2 1 2 2 0 0 0 1 1 1 0 0 0
            deconv3d_bp | 2x3x2x3x2 2x3x2x4x3 4 2x4x3x7x4 | | 2 3 2 1 2 2 0 0 0 1 1 1 0 0 0
            depthwise_conv2d sconv2d | 2x3x7x6 3x2x3x2 6 | | 3 2 2 1 1 0 1 2 0 0 0
            depthwise_conv2d sconv2d | 2x7x6x3 3x2x3x1 | | 3 2 2 2 0 0 1 1 1 1 0
            depthwise_conv2d | 2x3x7x6 2x3x3x2 | | 3 2 1 1 0 0 1 1 0 0 1
            depthwise_conv2d_bp | 2x3x7x6 3x2x3x2 6 2x6x4x4 | | 3 2 2 1 1 0 1 2 0 0 0
            sconv2d | 2x3x7x6 3x2x3x2 1x1x6x5 5 | | 3 2 2 1 1 0 1 2 0 0 0
            sconv2d | 2x7x6x3 3x2x3x1 1x1x3x5 | | 3 2 2 2 0 0 1 1 1 1 0
            sconv2d_bp | 2x3x7x6 2x5x4x4 3x2x3x2 1x1x6x5 5 | | 3 2 2 1 1 0 1 2 0 0 0
            sconv2d_bp | 2x7x6x3 2x4x3x3 3x2x3x1 | | 3 2 2 2 0 0 1 1 1 1 0
            upsampling2d | 2x3x4x5 | | 2 3 1
            upsampling2d | 2x3x4x5 | | 2 1 0
            upsampling2d_bp | 2x3x4x5 2x3x8x15 | | 1
            upsampling3d | 2x3x2x2x3 | | 2 1 3 1
            upsampling3d_bp | 2x3x2x2x3 2x6x2x6x3 | | 0
            batchnorm | 2x3x4x5 3 +3 3 3 | 0.01 | 1 1 1
            batchnorm | 4x5 5 +5 | 0.01 | 0 0
            batchnorm_bp | 2x3x4x5 3 +3 3 3 2x3x4x5 | 0.01 | 1 1 1
            batchnorm_bp | 4x5 5 +5 5 4x5 | 0.01 | 1 0
            dot_product_attention | 2x3x4 2x3x5 2x6x5 | | 1 0
            dot_product_attention | 2x2x3x4 2x2x3x5 2x2x6x5 | | 0 0
            dot_product_attention_bp | 2x3x4 2x3x5 2x6x5 2x6x4 | | 1
            multi_head_dot_product_attention | 2x3x4 2x2x5 2x2x5 2x3x3 2x3x2 2x3x2 6x4 | | 1 0
            multi_head_dot_product_attention_bp | 2x3x4 2x2x5 2x2x5 ~2x3x3 ~2x3x2 ~2x3x2 ~6x4 2x4x4 | | 1
            dot_product_attention | 2x3x4 2x3x5 2x6x5 | | 1 1
            multi_head_dot_product_attention | 2x3x4 2x2x5 2x2x5 2x3x3 2x3x2 2x3x2 6x4 | | 1 1
            gru | 4x2x3 2x5 3x15 5x15 15
            gruCell | 2x3 2x5 8x10 8x5 10 5
            lstmLayer | 4x2x3 3x8 2x8 | 0 | 0 0 2 0 0 | false false false false false true true true
            lstmLayer | 2x4x3 3x8 2x8 8 2x2 2x2 6 | 0.5 | 1 1 7 9 10 | true false true true true true true true
            lstmLayer | 2x3x4 2x3x8 2x2x8 2x8 | 0 | 2 2 2 0 0 | true false false false false true false true
            lstmLayer | 2x4x3 2x3x8 2x2x8 | 0 0.3 0.6 1.5 | 1 3 2 6 8 | false false false false false true true false
            lstmLayer | 4x2x3 2x3x8 2x2x8 2x2x2 | 0 | 3 4 2 0 0 | false false true false false true true true
            lstmLayer_bp | 4x2x3 3x8 2x8 8 4x2x2 | 0 | 0 0 2 0 0 | true false false false false true false false
            lstmLayer_bp | 2x4x3 3x8 2x8 2x2 2x2 2x2 | 0 | 1 1 2 0 0 | false false true false false false true true
            sgd_updater | 3x5 | 0.1
            nesterovs_updater | 3x5 3x5 | 0.1 0.9
            ada_grad_updater | 3x5 +3x5 | 0.1 0.01
            rms_prop_updater | 3x5 +3x5 | 0.1 0.9 0.01
            adam_updater | 15 +15 15 | 0.1 0.9 0.99 0.01 | 3
            """.lines().toList();

    /** Calls of those ops that sdops leaves to ND4J, in the same form. */
    private static final List<String> DECLINED = """
            elu lrelu | 3x5
            relu_bp relu6_bp | 3x5 3x5 | 0.5
            matmul | 3x4 4
            matmul | 3x4 4x5 | 0 0
            matmul_bp | 3x4 4x5 3x5 | 2 0 | 0 0 0
            concat stack | 3 3 | | 0
            maxpool2d avgpool2d | 2x3x7x6 | | 3 2 1 1 0 0 2 1 0 0 0
            """.lines().toList();

    /** CompareAndSet has replacementsThatClip, and the slope of precise_gelu is in CorrectionsTest. */
    private static final Set<String> TESTED_ELSEWHERE = Set.of("TRANSFORM_SAME 13", "TRANSFORM_STRICT 56");

    private static final String ASSIGN = "old_assign";

    private static List<String> words(String row, int column) {
        String[] cells = row.split("\\|");
        return column >= cells.length || cells[column].isBlank()
                ? List.of()
                : List.of(cells[column].strip().split(" "));
    }

    private static List<INDArray> runCustom(String name, String row, Trial trial) {
        DynamicCustomOp op = DynamicCustomOp.builder(name).build();
        words(row, 1).forEach(shape -> op.addInputArgument(trial.array(shape)));
        words(row, 2).forEach(number -> op.addTArgument(Double.parseDouble(number)));
        words(row, 3).forEach(number -> op.addIArgument(Long.parseLong(number)));
        words(row, 4).forEach(flag -> op.addBArgument(Boolean.parseBoolean(flag)));
        boolean addsToOutput = "matmul".equals(name) && op.numTArguments() > 1 && op.getTArgument(1) != 0;
        if (addsToOutput || trial.flip()) {
            for (LongShapeDescriptor shape : op.calculateOutputShape()) {
                op.addOutputArgument(trial.array(shape.dataType(), 0, shape.getShape()));
            }
        }
        Supplier<INDArray[]> call = () -> Nd4j.exec(op);
        return List.of(DECLINED.contains(row) ? trial.declined(name, call) : trial.taken(name, call));
    }

    @TestFactory
    Stream<DynamicTest> customOps() {
        return Stream.concat(CUSTOM.stream(), DECLINED.stream())
                .flatMap(row -> words(row, 0).stream()
                        .map(name -> Trial.of(
                                name + row.substring(row.indexOf(" |")), trial -> runCustom(name, row, trial))));
    }

    @Test
    void everyListedOpHasARow() {
        Set<String> untested = new TreeSet<>(CustomCalls.dropInNames());
        CUSTOM.forEach(row -> words(row, 0).forEach(untested::remove));
        untested.removeAll(DefinitionsTest.names());
        // CorrectionsTest has it.
        untested.remove("gru_bp");
        assertEquals(Set.of(), untested);
    }

    @TestFactory
    Stream<DynamicTest> numberedTransforms() {
        return Stream.of(
                        Op.Type.TRANSFORM_SAME,
                        Op.Type.TRANSFORM_STRICT,
                        Op.Type.TRANSFORM_FLOAT,
                        Op.Type.TRANSFORM_BOOL,
                        Op.Type.TRANSFORM_ANY,
                        Op.Type.SCALAR)
                .flatMap(type -> IntStream.range(0, Family.NUMBERS)
                        .filter(Family.valueOf(type.name())::isInDropIn)
                        .filter(number -> type != Op.Type.SCALAR || ExecutionerTest.SCALAR_ACTIVATIONS.contains(number))
                        .filter(number -> !TESTED_ELSEWHERE.contains(type + " " + number))
                        .mapToObj(number -> Trial.of(
                                type + " " + number, trial -> List.of(trial.exec(transform(type, number, trial))))));
    }

    private static Op transform(Op.Type type, int number, Trial trial) {
        INDArray x = trial.array("3x4x2");
        INDArray z = type == Op.Type.TRANSFORM_BOOL ? trial.array(DataType.BOOL, 0, x.shape()) : trial.outputFor(x);
        if (type == Op.Type.SCALAR) {
            return new ScalarAdd(x, null, z, 0.25) {
                @Override
                public int opNum() {
                    return number;
                }
            };
        }
        return new Assign(x, z) {
            @Override
            public int opNum() {
                return number;
            }

            @Override
            public Type getOpType() {
                return type;
            }
        };
    }

    @TestFactory
    Stream<DynamicTest> replacementsThatClip() {
        return Stream.of(Conditions.lessThan(0.3), Conditions.greaterThan(0.3))
                .map(condition -> Trial.of(condition.conditionType().name(), trial -> {
                    INDArray x = trial.array("3x5");
                    trial.exec(new CompareAndSet(x, 0.3, condition));
                    trial.declined("cas", () -> Nd4j.exec(new CompareAndSet(x, 2, condition)));
                    trial.taken("cas", () -> {
                        BooleanIndexing.replaceWhere(x, 0.3, condition);
                        return x;
                    });
                    return List.of(trial.exec(new CompareAndSet(trial.array("3x5"), x.ulike(), 0.3, condition)));
                }));
    }

    private static INDArray blasAxpy(long count, double alpha, INDArray x, INDArray y) {
        Nd4j.getBlasWrapper().level1().axpy(count, alpha, x, y);
        return y;
    }

    @TestFactory
    Stream<DynamicTest> scaledSums() {
        return Stream.of(
                Trial.of("op", trial -> {
                    INDArray y = trial.array("3x5");
                    return List.of(trial.exec(new Axpy(trial.array("3x5"), y, trial.outputFor(y), 0.3)));
                }),
                Trial.of("BLAS", trial -> {
                    INDArray x = trial.array("3x5").dup('f');
                    INDArray y = trial.array("3x5").dup('f');
                    trial.taken("axpy", () -> blasAxpy(15, 0.3, x, y));
                    trial.taken("axpy", () -> blasAxpy(3, -2, x.getColumn(1), y.getColumn(4)));
                    trial.declined("axpy", () -> blasAxpy(15, 0.3, x.dup('c'), y));
                    trial.declined("axpy", () -> blasAxpy(7, 0.3, x, y));
                    return List.of(y);
                }));
    }

    @TestFactory
    Stream<DynamicTest> copiesAndCasts() {
        return Arrays.stream(DataType.values())
                .filter(type -> type.isNumerical() && type != DataType.BFLOAT16 || type == DataType.BOOL)
                .map(type -> Trial.of(type.name(), trial -> {
                    INDArray typed = assigned(trial, Nd4j.create(type, 3, 4), trial.array("+3x4"));
                    INDArray copy = trial.taken(ASSIGN, () -> typed.dup('f'));
                    return List.of(
                            assigned(trial, Nd4j.create(DataType.DOUBLE, 3, 4), copy),
                            assigned(trial, trial.array(type, 0, 1, 5), trial.array("+5x1")));
                }));
    }

    /** Only a cast from floats to integers is left to ND4J. */
    private static INDArray assigned(Trial trial, INDArray target, INDArray source) {
        Supplier<INDArray> call = () -> target.assign(source);
        return source.isR() && target.isZ() ? trial.declined(ASSIGN, call) : trial.taken(ASSIGN, call);
    }

    @Test
    void assignmentsOutOfRangeKeepNd4jsResults() {
        for (DataType from : List.of(DataType.FLOAT16, DataType.DOUBLE, DataType.INT32, DataType.INT64)) {
            for (DataType to : List.of(DataType.BOOL, DataType.INT8, DataType.UINT8, DataType.UINT32, DataType.FLOAT)) {
                INDArray y = Nd4j.createFromArray(300, -1, 2.7, 0.3).castTo(from);
                for (String name : List.of("assign", "set", "copy")) {
                    Supplier<INDArray> call = () -> Nd4j.exec(DynamicCustomOp.builder(name)
                            .addInputs(Nd4j.zeros(to, 4), y)
                            .build())[0];
                    assertArrayEquals(onStock(() -> outcomeOf(call)), outcomeOf(call), from + " to " + to);
                }
            }
        }
    }

    @Test
    void broadcastsOfEqualRankKeepNd4jsResults() {
        INDArray x = Nd4j.arange(9).reshape(3, 3).mul(100);
        for (long[] shape : new long[][] {{3, 1}, {1, 3}, {3}, {3, 3}}) {
            INDArray y = Nd4j.arange(Arrays.stream(shape).reduce(1, Math::multiplyExact))
                    .reshape(shape);
            for (int axis : new int[] {0, 1, -1}) {
                Supplier<INDArray> call = () -> Nd4j.exec(new BroadcastAddOp(x, y, x.like(), axis));
                assertArrayEquals(onStock(() -> outcomeOf(call)), outcomeOf(call), Arrays.toString(shape) + axis);
            }
        }
    }

    @TestFactory
    Stream<DynamicTest> reductions() {
        // Each name starts with that of ND4J's op.
        Map<String, UnaryOperator<INDArray>> calls = Map.ofEntries(
                Map.entry("reduce_sum", x -> x.sum(0, 2)),
                Map.entry("reduce_sum of all", x -> x.sum()),
                Map.entry("reduce_sum into", x -> x.sum(Nd4j.create(x.dataType(), 4), 0, 2)),
                Map.entry("reduce_max", x -> x.max(true, -1)),
                Map.entry("argmax", x -> x.argMax(1)),
                Map.entry("argmin of all", x -> Nd4j.argMin(x)),
                Map.entry("reduce_min", x -> x.min(1)),
                Map.entry("reduce_prod", x -> x.prod(0)),
                Map.entry("reduce_mean", x -> x.mean(true, 0, 1, 2)),
                Map.entry("reduce_norm1", x -> x.norm1(2)),
                Map.entry("reduce_norm2", x -> x.norm2(0)),
                Map.entry("reduce_sqnorm", x -> Nd4j.exec(new SquaredNorm(x, false, 1))),
                Map.entry("var", x -> x.var(false, 1)),
                Map.entry("std", x -> x.std(0)),
                Map.entry("std of all", x -> x.std(false)));
        return calls.entrySet().stream()
                .map(call -> Trial.of(call.getKey(), trial -> {
                    INDArray x = trial.array("3x4x5");
                    return List.of(trial.taken(
                            call.getKey().split(" ")[0], () -> call.getValue().apply(x)));
                }));
    }

    @TestFactory
    Stream<DynamicTest> rowAndColumnVectors() {
        // ND4J makes a scalar op along a dimension of these, or a broadcast op, as the matrix's order has it.
        Map<String, BinaryOperator<INDArray>> calls = Map.of(
                "add_scalar broadcastadd", (x, y) -> x.addiRowVector(y.getRow(0).dup()),
                "sub_scalar broadcastsub",
                        (x, y) -> x.subRowVector(y.getRow(1, true).dup()),
                "mul_scalar broadcastmul",
                        (x, y) -> x.muliColumnVector(y.getColumn(0, true).dup()),
                "div_scalar broadcastdiv",
                        (x, y) -> x.divColumnVector(y.getColumn(1, true).dup()),
                "rsub_scalar broadcastrsub",
                        (x, y) -> x.rsubiColumnVector(y.getColumn(2, true).dup()),
                "rdiv_scalar broadcastrdiv",
                        (x, y) -> x.rdiviRowVector(y.getRow(2).dup()),
                "set_scalar broadcastcopy",
                        (x, y) -> x.putiRowVector(y.getRow(2).dup()));
        return calls.keySet().stream()
                .flatMap(ops -> Stream.of("+3x5", "+4x4")
                        .map(shape -> Trial.of(ops + " " + shape, trial -> {
                            INDArray x = trial.array(shape);
                            INDArray y = trial.array(shape);
                            return List.of(trial.taken(ops, () -> calls.get(ops).apply(x, y)));
                        })));
    }

    @Test
    void emptyArraysKeepNd4jsResults() {
        INDArray empty = Nd4j.create(DataType.FLOAT, 0, 3);
        List<Supplier<INDArray>> calls = List.of(
                empty::dup,
                () -> empty.sum(1),
                () -> empty.add(Nd4j.ones(3)),
                () -> Nd4j.concat(0, empty, Nd4j.ones(2, 3)),
                () -> Transforms.tanh(empty));
        for (Supplier<INDArray> call : calls) {
            assertArrayEquals(onStock(() -> outcomeOf(call)), outcomeOf(call));
        }
        // Stock ND4J dies of this one.
        assertArrayEquals(empty.shape(), Nd4j.nn().softmax(empty, 1).shape());
    }

    private static Object[] outcomeOf(Supplier<INDArray> call) {
        try {
            INDArray result = call.get();
            return new Object[] {result.dataType(), result.shape(), ExecutionerTest.valuesOf(result)};
        } catch (RuntimeException refusal) {
            return new Object[] {refusal.getClass()};
        }
    }
}
