package org.sdops.nd4j;

import static org.nd4j.linalg.api.buffer.DataType.DOUBLE;
import static org.nd4j.linalg.api.buffer.DataType.FLOAT;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.nd4j.autodiff.loss.LossReduce;
import org.nd4j.autodiff.samediff.SDIndex;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.ops.SDMath;
import org.nd4j.autodiff.samediff.ops.SDNN;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.PaddingMode;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMActivations;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMDataFormat;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMDirectionMode;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMLayerConfig;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.LSTMLayerWeights;
import org.nd4j.linalg.factory.Nd4j;

/** The ways in which SameDiff's methods build sdops's ops. Each form is added to a graph of its own. */
final class SameDiffForms {
    final SameDiff sd = SameDiff.create();
    final Map<String, Supplier<SDVariable>> forms = new LinkedHashMap<>();

    private final SDMath math = sd.math();
    private final SDNN nn = sd.nn();
    private final SDVariable w = sd.var("w", Nd4j.createFromArray(0.9, 0.6, 0.75));
    /** [4, 3], from 0 to 1. */
    private final SDVariable p = sd.placeHolder("x", DOUBLE, -1, 3).mul(w);
    /** Likewise, of either sign. */
    private final SDVariable y = p.mul(8).sub(3);

    SameDiffForms() {
        functions();
        arithmetic();
        activations();
        reductions();
        shapes();
        products();
        sequences();
        for (LossReduce reduce : LossReduce.values()) {
            losses(reduce);
        }
    }

    static INDArray batch() {
        return Nd4j.createFromArray(0.11, 0.93, 0.35, 0.77, 0.23, 0.61, 0.47, 0.83, 0.19, 0.29, 0.53, 0.97)
                .reshape(4, 3);
    }

    private void add(String name, Supplier<SDVariable> form) {
        forms.put(name, form);
    }

    private SDVariable ints(int... values) {
        return sd.constant(Nd4j.createFromArray(values));
    }

    private SDVariable longs(long... values) {
        return sd.constant(Nd4j.createFromArray(values));
    }

    private SDVariable number(double value) {
        return sd.constant(Nd4j.scalar(value));
    }

    /** Weights from y's elements. */
    private SDVariable weights(long... shape) {
        long length = Arrays.stream(shape).reduce(1, Math::multiplyExact);
        int[] picks = IntStream.range(0, (int) length).map(i -> i * 5 % 12).toArray();
        return sd.gather(y.reshape(12), picks, 0).reshape(shape).div(4);
    }

    private SDVariable lstm(LSTMDirectionMode mode, SDVariable lengths) {
        long[] directions = mode.name().startsWith("BIDIR") ? new long[] {2} : new long[0];
        Function<long[], SDVariable> each =
                shape -> weights(LongStream.concat(Arrays.stream(directions), Arrays.stream(shape))
                        .toArray());
        LSTMLayerWeights all = LSTMLayerWeights.builder()
                .weights(each.apply(new long[] {1, 8}))
                .rWeights(each.apply(new long[] {2, 8}))
                .bias(each.apply(new long[] {8}))
                .build();
        LSTMLayerConfig config = LSTMLayerConfig.builder()
                .lstmdataformat(LSTMDataFormat.NTS)
                .directionMode(mode)
                .gateAct(LSTMActivations.SIGMOID)
                .cellAct(LSTMActivations.TANH)
                .outAct(LSTMActivations.TANH)
                .retFullSequence(true)
                .build();
        return sd.rnn().lstmLayer(y.reshape(4, 3, 1), null, null, lengths, all, config)[0];
    }

    private void sequences() {
        Supplier<SDVariable> x = () -> y.reshape(2, 2, 3);
        Supplier<SDVariable> mask =
                () -> sd.constant(Nd4j.createFromArray(1.0, 0, 1, 1, 1, 0).reshape(2, 3));
        add("dotProductAttention", () -> nn.dotProductAttention(x.get(), weights(2, 2, 3), x.get(), mask.get(), true));
        add(
                "multiHeadDotProductAttention",
                () -> nn.multiHeadDotProductAttention(
                        x.get(),
                        x.get(),
                        x.get(),
                        weights(2, 3, 2),
                        weights(2, 3, 2),
                        weights(2, 3, 2),
                        weights(6, 2),
                        mask.get(),
                        true));
        for (LSTMDirectionMode mode :
                List.of(LSTMDirectionMode.FWD, LSTMDirectionMode.BWD, LSTMDirectionMode.BIDIR_CONCAT)) {
            add("lstmLayer " + mode, () -> lstm(mode, null));
            add("lstmLayer with lengths " + mode, () -> lstm(mode, sd.constant(Nd4j.createFromArray(3.0, 1, 0, 2))));
        }
        add("reverseSequence", () -> sd.reverseSequence(y, ints(3, 1, 0, 2), 1, 0));
        add("gatherNd", () -> sd.gatherNd(y, ints(3, 1, 0, 2).reshape(2, 2)));
    }

    private void functions() {
        add("abs", () -> math.abs(y));
        add("acos", () -> math.acos(p));
        add("acosh", () -> math.acosh(p.add(1)));
        add("asin", () -> math.asin(p));
        add("asinh", () -> math.asinh(y));
        add("atan", () -> math.atan(y));
        add("atanh", () -> math.atanh(p));
        add("ceil", () -> math.ceil(y));
        add("clipByValue", () -> math.clipByValue(y, -1, 2));
        add("clipByValue, fed", () -> sd.clipByValue(y, number(-1), number(2)));
        add("cos", () -> math.cos(y));
        add("cosh", () -> math.cosh(y));
        add("cube", () -> math.cube(y));
        add("erf", () -> math.erf(y));
        add("erfc", () -> math.erfc(y));
        add("exp", () -> math.exp(y));
        add("expm1", () -> math.expm1(y));
        add("floor", () -> math.floor(y));
        add("isFinite", () -> math.isFinite(math.log(y)));
        add("isInfinite", () -> math.isInfinite(math.exp(y.mul(400))));
        add("isNaN", () -> math.isNaN(math.log(y)));
        add("log", () -> math.log(p));
        add("log to a base", () -> math.log(p, 3));
        add("log1p", () -> math.log1p(p));
        add("neg", () -> math.neg(y));
        add("reciprocal", () -> math.reciprocal(y));
        add("round", () -> math.round(y));
        add("rsqrt", () -> math.rsqrt(p));
        add("sign", () -> math.sign(y));
        add("sin", () -> math.sin(y));
        add("sinh", () -> math.sinh(y));
        add("sqrt", () -> math.sqrt(p));
        add("square", () -> math.square(y));
        add("step", () -> math.step(y, 0.5));
        add("tan", () -> math.tan(p));
        add("tanh", () -> math.tanh(y));
        add("castTo", () -> math.round(y).castTo(FLOAT).castTo(DOUBLE).mul(y));
        add("identity", () -> sd.identity(y));
    }

    private void arithmetic() {
        add("scalars", () -> y.add(1).sub(2).mul(3).div(4).rsub(5).rdiv(6));
        add("pairs", () -> y.add(w).sub(p).mul(w).div(p).rsub(w).rdiv(p));
        add("pow", () -> math.pow(p, w).pow(1.5));
        add("atan2", () -> math.atan2(y, p));
        add("floorDiv", () -> math.floorDiv(y, p));
        add("floorMod", () -> math.floorMod(y, p));
        add("floorMod of a number", () -> math.floorMod(y, 0.7));
        add("scalarFloorMod", () -> sd.scalarFloorMod(y, 0.7));
        add("mod", () -> math.mod(y, p));
        add("fdiv", () -> y.fdiv("quotient", p));
        add("max and min", () -> math.max(y, p).add(sd.min(y, p)));
        add("scalarMax and scalarMin", () -> sd.scalarMin(sd.scalarMax(y, -1), 2));
        add("scalarSet", () -> sd.scalarSet(y, 2).mul(y));
        add("squaredDifference", () -> y.squaredDifference(w));
        add("gt and lte", () -> math.and(y.gt(0), y.lte(2)));
        add("lt and gte", () -> math.or(y.lt(p), y.gte(w)));
        add("eq and neq", () -> math.xor(math.floor(y).eq(1), y.neq(p)));
        add("where", () -> sd.where(y, p, y.gt(0)));
        add("where by rows", () -> sd.where(y, p, y.sum(1).gt(0)));
        add("a mask", () -> y.gt(0).castTo(DOUBLE).mul(y));
        add("assign", () -> sd.assign(y, p));
    }

    private void activations() {
        add("biasAdd", () -> nn.biasAdd(y, w, false));
        add("biasAdd, channels first", () -> nn.biasAdd(y.reshape(2, 3, 2, 1), w, true));
        add("elu", () -> nn.elu(y));
        add("gelu", () -> nn.gelu(y));
        add("preciseGelu", () -> nn.preciseGelu(y));
        add("hardSigmoid", () -> nn.hardSigmoid(y));
        add("hardTanh", () -> nn.hardTanh(y));
        add("leakyRelu", () -> nn.leakyRelu(y, 0.2));
        add("logSigmoid", () -> nn.logSigmoid(y));
        add("prelu", () -> nn.prelu(y.reshape(2, 2, 3), w, 1));
        add("prelu, shared last", () -> nn.prelu(y.reshape(2, 3, 2), w, 2));
        add("relu", () -> nn.relu(y, 0));
        add("relu with a cutoff", () -> nn.relu(y, 0.5));
        add("relu6", () -> nn.relu6(y.mul(3), 0));
        add("selu", () -> nn.selu(y));
        add("sigmoid", () -> nn.sigmoid(y));
        add("softplus", () -> nn.softplus(y));
        add("softsign", () -> nn.softsign(y));
        add("swish", () -> nn.swish(y));
        add("nn.tanh", () -> nn.tanh(y));
        add("softmax", () -> nn.softmax(y));
        add("softmax along 0", () -> nn.softmax(y, 0));
        add("logSoftmax", () -> nn.logSoftmax(y));
        add("logSoftmax along 0", () -> nn.logSoftmax(y, 0));
        add("standardize", () -> math.standardize(y, 1));
        add("layerNorm", () -> nn.layerNorm(y, w, w.neg(), false, 1));
        add("layerNorm without bias", () -> nn.layerNorm(y, w, true, 1));
        Pooling2DConfig pool = Pooling2DConfig.builder()
                .kH(2)
                .kW(2)
                .sH(1)
                .sW(2)
                .paddingMode(PaddingMode.SAME)
                .build();
        add("maxPooling2d", () -> sd.cnn().maxPooling2d(y.reshape(1, 1, 4, 3), pool));
        add("avgPooling2d", () -> sd.cnn().avgPooling2d(y.reshape(1, 1, 4, 3), pool));
        Conv2DConfig conv = Conv2DConfig.builder()
                .kH(1)
                .kW(3)
                .sH(2)
                .paddingMode(PaddingMode.SAME)
                .build();
        add("conv2d", () -> sd.cnn().conv2d(y.reshape(1, 1, 4, 3), w.reshape(1, 3, 1, 1), conv));
        add("depthWiseConv2d", () -> sd.cnn().depthWiseConv2d(y.reshape(1, 1, 4, 3), w.reshape(1, 3, 1, 1), conv));
        add("upsampling2d", () -> sd.cnn().upsampling2d(y.reshape(1, 1, 4, 3), 2, 3, true));
        add(
                "im2Col",
                () -> sd.cnn()
                        .im2Col(
                                y.reshape(1, 1, 4, 3),
                                Conv2DConfig.builder().kH(2).kW(2).pH(1).build()));
    }

    private void reductions() {
        for (int[] axes : new int[][] {{}, {0}, {-1}, {0, 1}}) {
            for (boolean keep : new boolean[] {false, true}) {
                String how = " " + Arrays.toString(axes) + (keep ? " kept" : "");
                add("sum" + how, () -> y.sum(keep, axes));
                add("mean" + how, () -> y.mean(keep, axes));
                add("max" + how, () -> y.max(keep, axes));
                add("min" + how, () -> y.min(keep, axes));
                add("prod" + how, () -> y.prod(keep, axes));
                add("norm1" + how, () -> y.norm1(keep, axes));
                add("norm2" + how, () -> y.norm2(keep, axes));
                add("normmax" + how, () -> y.normmax(keep, axes));
                add("squaredNorm" + how, () -> sd.squaredNorm(y, keep, axes));
                add("variance" + how, () -> sd.variance(y, false, keep, axes));
                add("std" + how, () -> sd.standardDeviation(y, true, keep, axes));
                // Given no axes, SameDiff keeps none.
                add("argmax" + how, () -> sd.argmax(y, keep && axes.length > 0, axes));
                add("argmin" + how, () -> sd.argmin(y, keep && axes.length > 0, axes));
            }
        }
        add("sum, fed", () -> math.sum(y, ints(1), true));
        add("mean, fed", () -> sd.mean(y, ints(0)));
        add("max, fed", () -> math.reduceMax(y, ints(1), true));
        add("norm2, fed", () -> math.norm2(y, ints(1)));
        add("all", () -> sd.all(y.gt(-2), 1));
        add("any", () -> sd.any(y.gt(2), 0));
        add("logSumExp", () -> math.logSumExp(y, 1));
        add("logSumExp of all", () -> math.logSumExp(y));
        add("cumsum", () -> sd.cumsum(y, 1));
        add("cumsum, reversed", () -> sd.cumsum(y, true, true, 0));
    }

    private void shapes() {
        add("reshape", () -> y.reshape(2, -1));
        add("reshape, fed", () -> y.reshape(longs(6, 2)));
        add("permute", () -> y.reshape(2, 2, 3).permute(2, 0, 1));
        add("permute, fed", () -> y.permute(ints(1, 0)));
        add("transpose", () -> sd.transpose(y));
        add("expandDims", () -> sd.expandDims(y, -1));
        add("squeeze", () -> sd.squeeze(y.reshape(4, 1, 3), 1));
        add("slice", () -> sd.slice(y, new int[] {1, 0}, 2, -1));
        add("slice, fed", () -> sd.slice(y, ints(1, 1), ints(2, 2)));
        add("stridedSlice", () -> sd.stridedSlice(y, new long[] {0, 1}, new long[] {4, -1}, 2, 1));
        add("stridedSlice, fed", () -> sd.stridedSlice(y, ints(0, 1), ints(4, 3), ints(2, 1)));
        add("get a point", () -> y.get(SDIndex.point(1)));
        add("get a column", () -> y.get(SDIndex.all(), SDIndex.point(-1)));
        add("get an interval", () -> y.get(SDIndex.interval(1, 2, 4), SDIndex.point(1, true)));
        add("reverse", () -> sd.reverse(y, 0));
        add("tile", () -> sd.tile(y, 2, 1));
        add("tile, fed", () -> sd.tile(y, ints(1, 2)));
        add("concat", () -> sd.concat(0, y, p));
        add("stack", () -> sd.stack(1, y, p));
        add("unstack", () -> sd.unstack(y, 1, 3)[1]);
        add("split", () -> sd.split(y, 2, 0)[1]);
        add("splitV", () -> sd.splitV(y, ints(1, 2), 2, 1)[1]);
        add("gather", () -> sd.gather(y, new int[] {2, 0, 2}, 1));
        add("gather, fed", () -> sd.gather(y, ints(3, 0), 0));
        add("scatterAdd", () -> sd.scatterAdd(y, ints(3, 0, 1, 2), p));
        add("oneHot", () -> sd.oneHot(ints(0, 2, 1, 2), 3).castTo(DOUBLE).mul(y));
        add(
                "oneHot with values",
                () -> sd.oneHot(ints(0, 2, 1), 4, 0, 2, -1, DOUBLE).mul(y));
        add("triu", () -> sd.linalg().triu(y, 1));
        add("range", () -> sd.range(1, 7, 2, DOUBLE).mul(y));
        add(
                "range, fed",
                () -> sd.range(number(1), number(4), number(1), DOUBLE).mul(y));
        add("fill", () -> sd.fill(y.shape(), DOUBLE, 2.5).mul(y));
        add("shape", () -> y.shape());
        add("size", () -> y.div(sd.size(y).castTo(DOUBLE)));
        add("sizeAt", () -> y.div(sd.sizeAt(y, 0).castTo(DOUBLE)));
        add("rank", () -> y.div(y.rank().castTo(DOUBLE)));
        add("onesLike", () -> sd.onesLike(y).sub(y));
        add("zerosLike", () -> sd.zerosLike(y).sub(y));
        add("meshgrid", () -> math.meshgrid(new SDVariable[] {ints(1, 2), ints(3, 4, 5)}, true)[0]);
    }

    private void products() {
        add("mmul", () -> y.mmul(sd.transpose(p)));
        add("mmul, x transposed", () -> sd.mmul(y, p, true, false, false));
        add("mmul, all transposed", () -> sd.mmul(y, p.reshape(3, 4), true, true, true));
        add("mmul, batched", () -> sd.linalg().mmul(y.reshape(2, 2, 3), p.reshape(2, 3, 2)));
        add("linalg.matmul", () -> sd.linalg().matmul(y, p.reshape(3, 4)));
        add("linear", () -> nn.linear(y.reshape(3, 4), p, w));
        add("reluLayer", () -> nn.reluLayer(y.reshape(3, 4), p, w));
        add("dot", () -> sd.dot(y, p, 1));
        add("mergeAdd", () -> math.mergeAdd(y, p, y));
        add("l2Loss", () -> sd.loss().l2Loss(y));
    }

    private void losses(LossReduce reduce) {
        Map<String, Supplier<SDVariable>> weights = Map.of(
                "unweighted", () -> null,
                "by a number", () -> number(0.5),
                "by 0", () -> number(0),
                "by rows", () -> sd.constant(Nd4j.createFromArray(1, 0, 0.5, 2).reshape(4, 1)));
        Supplier<SDVariable> labels = () -> sd.constant(
                Nd4j.createFromArray(1, 0, 0, 0, 0.25, 0.75, 0, 1, 0, 0, 0, 1).reshape(4, 3));
        weights.forEach((name, given) -> {
            String how = " " + reduce + " " + name;
            Supplier<SDVariable> ofRows = () -> name.endsWith("rows") && reduce != LossReduce.NONE
                    ? given.get().reshape(4)
                    : given.get();
            add("meanSquaredError" + how, () -> sd.loss().meanSquaredError(labels.get(), y, given.get(), reduce));
            add("absoluteDifference" + how, () -> sd.loss().absoluteDifference(labels.get(), y, given.get(), reduce));
            add("huberLoss" + how, () -> sd.loss().huberLoss(labels.get(), y, given.get(), reduce, 1.5));
            add("logLoss" + how, () -> sd.loss().logLoss(labels.get(), p, given.get(), reduce, 1e-3));
            add(
                    "sigmoidCrossEntropy" + how,
                    () -> sd.loss().sigmoidCrossEntropy(labels.get(), y, given.get(), reduce, 0.1));
            add(
                    "softmaxCrossEntropy" + how,
                    () -> sd.loss().softmaxCrossEntropy(labels.get(), y, ofRows.get(), reduce, 0.1));
        });
        add("sparseSoftmaxCrossEntropy", () -> sd.loss().sparseSoftmaxCrossEntropy(y, ints(0, 2, 1, 2)));
        add("softmaxCrossEntropy by default", () -> sd.loss().softmaxCrossEntropy(labels.get(), y, null));
        add(
                "softmaxCrossEntropy of a batch " + reduce,
                () -> sd.loss()
                        .softmaxCrossEntropy(labels.get().reshape(2, 2, 3), y.reshape(2, 2, 3), null, reduce, 0.2));
        add("logLoss by default", () -> sd.loss().logLoss(labels.get(), p));
    }
}
