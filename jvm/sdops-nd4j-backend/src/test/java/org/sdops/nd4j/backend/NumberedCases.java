package org.sdops.nd4j.backend;

import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.impl.broadcast.BroadcastAddOp;
import org.nd4j.linalg.api.ops.impl.indexaccum.FirstIndex;
import org.nd4j.linalg.api.ops.impl.reduce.same.Sum;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarAdd;
import org.nd4j.linalg.api.ops.impl.summarystats.StandardDeviation;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.CopyOp;
import org.nd4j.linalg.api.ops.random.impl.UniformDistribution;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Conditions;

/** The calls of numbered-calls.txt. Each is one of ND4J's ops of its family, with another number. */
final class NumberedCases implements Supplier<Stream<Case>> {
    @Override
    public Stream<Case> get() {
        return Resources.rowsOf("numbered-calls.txt").flatMap(row -> {
            String[] cells = row.split("\\s*\\|\\s*");
            Object[] extra = cells[3].isEmpty()
                    ? null
                    : Stream.of(cells[3].split(" ")).map(Double::valueOf).toArray();
            int[] axes = Stream.of(cells[4].split(" "))
                    .filter(word -> !word.isEmpty())
                    .mapToInt(Integer::parseInt)
                    .toArray();
            return Stream.of(cells[1].split(" "))
                    .flatMap(number -> Case.inEachForm(
                            String.join(" | ", cells[0] + " " + number, cells[2], cells[3], cells[4]),
                            Operands.typesOf(cells[5]),
                            given -> {
                                Op op = new Parts(
                                                Integer.parseInt(number),
                                                extra,
                                                axes,
                                                NamedCases.inputsOf(given, cells[2]))
                                        .opOf(cells[0]);
                                Nd4j.getExecutioner().exec(op);
                                return List.of(
                                        op.z(), Nd4j.scalar(Nd4j.getRandom().nextLong()));
                            }))
                    // The places of random numbers follow the layout, and ArrayCases compares those.
                    .filter(one -> !cells[0].equals("RANDOM") || one.layout() != Operands.Layout.F);
        });
    }

    private record Parts(int number, Object[] extra, int[] axes, List<INDArray> arrays) {
        Op opOf(String family) {
            INDArray x = arrays.get(0);
            INDArray y = arrays.size() > 1 ? arrays.get(1) : null;
            DataType real = x.isR() ? x.dataType() : DataType.FLOAT;
            INDArray z = Nd4j.create(
                    family.endsWith("BOOL") ? DataType.BOOL : family.endsWith("FLOAT") ? real : x.dataType(),
                    x.shape());
            BaseOp op = switch (family) {
                case "SCALAR", "SCALAR_BOOL" -> scalar(Op.Type.valueOf(family), x, y, z);
                case "BROADCAST", "BROADCAST_BOOL" -> broadcast(Op.Type.valueOf(family), x, y, z);
                case "REDUCE_SAME" -> reduction(Op.Type.REDUCE_SAME, x, null, x.dataType(), false);
                case "REDUCE_FLOAT" -> reduction(Op.Type.REDUCE_FLOAT, x, null, real, false);
                case "REDUCE_BOOL" -> reduction(Op.Type.REDUCE_BOOL, x, null, DataType.BOOL, false);
                case "REDUCE_LONG" -> reduction(Op.Type.REDUCE_LONG, x, null, DataType.INT64, false);
                case "REDUCE_3", "ALL_PAIRS" -> reduction(Op.Type.REDUCE3, x, y, real, family.equals("ALL_PAIRS"));
                case "SUMMARY_STATS" ->
                    number == 0 ? new Variance(x, true, axes) : new StandardDeviation(x, false, axes);
                case "INDEX_REDUCE" -> index(x);
                case "RANDOM" -> random();
                default ->
                    transform(family.equals("PAIRWISE") ? Op.Type.TRANSFORM_SAME : Op.Type.valueOf(family), x, y, z);
            };
            op.setExtraArgs(extra);
            return op;
        }

        private BaseOp transform(Op.Type type, INDArray first, INDArray second, INDArray result) {
            return new CopyOp(first, second, result) {
                @Override
                public int opNum() {
                    return number;
                }

                @Override
                public Type getOpType() {
                    return type;
                }

                @Override
                public boolean validateDataTypes(OpContext context, boolean experimental) {
                    return true;
                }
            };
        }

        private BaseOp scalar(Op.Type type, INDArray first, INDArray second, INDArray result) {
            ScalarAdd op =
                    new ScalarAdd(
                            first, axes.length > 0 ? second : null, result, axes.length > 0 ? 0 : second.getDouble(0)) {
                        @Override
                        public int opNum() {
                            return number;
                        }

                        @Override
                        public Type getOpType() {
                            return type;
                        }
                    };
            if (axes.length > 0) {
                op.setDimension(axes);
            }
            return op;
        }

        private BaseOp broadcast(Op.Type type, INDArray first, INDArray second, INDArray result) {
            return new BroadcastAddOp(first, second, result, axes) {
                @Override
                public int opNum() {
                    return number;
                }

                @Override
                public Type getOpType() {
                    return type;
                }

                @Override
                public boolean validateDataTypes(boolean experimental) {
                    return true;
                }
            };
        }

        private BaseOp reduction(Op.Type type, INDArray first, INDArray second, DataType result, boolean allPairs) {
            BaseOp op = new Sum(first, axes) {
                {
                    isComplex = allPairs;
                }

                @Override
                public int opNum() {
                    return number;
                }

                @Override
                public Type getOpType() {
                    return type;
                }

                @Override
                public DataType resultType() {
                    return result;
                }
            };
            op.setY(second);
            return op;
        }

        private BaseOp index(INDArray first) {
            return new FirstIndex(first, Conditions.equals(0), axes) {
                @Override
                public int opNum() {
                    return number;
                }
            };
        }

        /** The distributions that take three arrays get the output in place of those that the call lacks. */
        private BaseOp random() {
            INDArray result = arrays.get(arrays.size() - 1);
            BaseOp op = new UniformDistribution(result, 0, 1) {
                @Override
                public int opNum() {
                    return number;
                }

                @Override
                public boolean isTripleArgRngOp() {
                    return Set.of(6, 8, 9, 10, 11).contains(number);
                }
            };
            op.setX(arrays.size() > 1 ? arrays.get(0) : null);
            op.setY(arrays.size() > 2 ? arrays.get(1) : null);
            return op;
        }
    }
}
