package org.sdops.nd4j.backend;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;
import org.sdops.internal.Frame;
import org.sdops.internal.NativeNd4j;
import org.sdops.nd4j.internal.Call;
import org.sdops.nd4j.internal.Profile;
import org.sdops.nd4j.internal.Threads;

/** Runs calls on the native library. A refusal is an exception with its reason. */
final class Calls {
    private Calls() {}

    /** The generator is null unless the op is random. */
    static void run(Call call, Generator generator) {
        long start = Profile.now();
        boolean ran = Threads.runWithinLimit(
                () -> generator == null ? attempt(call, 0) : generator.draw(lent -> attempt(call, lent)));
        Frame.checkStatus(ran ? 0 : 1);
        if (Profile.on) {
            Profile.add(call.name(), true, start);
        }
    }

    /** The drop-in's way comes first, since it keeps prepared graphs of the long formulas. */
    private static boolean attempt(Call call, long generator) {
        int inputs = call.inputCount();
        return call.inFrame(HostBuffer::addressOf, (frame, table, lists) -> {
            if (call.family() != null) {
                return NativeNd4j.runLegacyCall(
                        call.family().ordinal(), call.number(), false, table, inputs, lists, generator);
            }
            Ops.Own op = Ops.named(call.name());
            return op.dropInIndex() >= 0
                            && NativeNd4j.runDropInCall(op.dropInIndex(), table, inputs, call.outputCount(), lists)
                    || NativeNd4j.runCustomCall(op.hash(), table, inputs, call.outputCount(), lists, generator);
        });
    }

    static List<LongShapeDescriptor> outputShapes(Call given) {
        Call call = Adaptations.of(given);
        long hash = Ops.named(call.name()).hash();
        long[] words = call.inFrame(HostBuffer::addressOf, (frame, table, lists) -> {
            long counted = Frame.checkPointer(NativeNd4j.outputShapesOf(hash, table, call.inputCount(), lists));
            return Frame.readLongs(counted + Long.BYTES, (int) Frame.readLongs(counted, 1)[0]);
        });
        List<LongShapeDescriptor> shapes = new ArrayList<>();
        for (int first = 0; first < words.length; first += Shape.shapeInfoLength(words[first])) {
            long[] own = Arrays.copyOfRange(words, first, first + Shape.shapeInfoLength(words[first]));
            shapes.add(ShapeInfos.descriptorOf(own, Adaptations.orderOfOutput(call, Shape.order(own))));
        }
        return shapes;
    }

    /** The outputs of a custom op with these I arguments, in new arrays. */
    static INDArray[] evaluate(String name, int[] integers, INDArray... inputs) {
        return Nd4j.exec(new DynamicCustomOp(name, inputs, null, null, integers));
    }
}
