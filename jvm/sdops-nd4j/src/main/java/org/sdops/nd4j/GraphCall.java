package org.sdops.nd4j;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.Scope;
import org.sdops.SdopsException;
import org.sdops.Variable;
import org.sdops.internal.Frame;
import org.sdops.internal.Native;
import org.sdops.internal.Registry;
import org.sdops.internal.Tables;

/**
 * A call that runs as a prepared graph, whose results are then copied to ND4J's outputs.
 *
 * @param upstream for a `_bp`, the gradient of the formula's result, and otherwise null. The outputs are then the
 *     gradients of the first inputs
 */
record GraphCall(Formula formula, View[] inputs, View upstream, View[] outputs) implements Call {
    private static final int HOST = -1;
    private static final String RESULT = "result";
    private static final String RESULT_SHAPE = "shape";
    private static final String LOSS = "loss";

    /** A graph serves all extents, so a program has about one for each kind of layer. */
    private record Signature(Formula formula, DataType type, List<Integer> ranks, int gradients) {}

    private static final Map<Signature, Long> PREPARED = new ConcurrentHashMap<>();

    @Override
    public boolean run() {
        List<View> fed = new ArrayList<>(List.of(inputs));
        if (upstream != null) {
            fed.add(upstream);
        }
        Signature signature = new Signature(
                formula,
                DataType.valueOf(inputs[0].type().name()),
                fed.stream().map(view -> view.array().rank()).toList(),
                upstream == null ? 0 : outputs.length);
        try (Frame frame = new Frame()) {
            long[] arrays = fed.stream()
                    .mapToLong(view -> frame.own(
                            Native.sdArrayWrap(view.address(), frame.of(view.shapeInfo()), HOST),
                            Native::sdArrayDelete))
                    .toArray();
            int count = 1 + signature.gradients;
            long room = frame.of(new long[count]);
            Frame.checkStatus(Native.sdPreparedGraphRun(
                    PREPARED.computeIfAbsent(signature, GraphCall::prepare),
                    frame.of(names(arrays.length)),
                    frame.of(arrays),
                    arrays.length,
                    room,
                    count));
            long[] results = Frame.readLongs(room, count);
            Arrays.stream(results).forEach(result -> frame.own(result, Native::sdArrayDelete));
            return upstream == null
                    ? copyOut(frame, results)
                    : fitsUpstream(results[0]) && copyOut(frame, Arrays.copyOfRange(results, 1, count));
        } catch (SdopsException refusal) {
            return false;
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** The graph would broadcast an upstream gradient that ND4J refuses. */
    private boolean fitsUpstream(long resultShape) {
        long[] extents = Frame.readLongs(Native.sdArrayData(resultShape), (int) extentsOf(resultShape)[0]);
        return Arrays.equals(extents, upstream.array().shape());
    }

    private boolean copyOut(Frame frame, long[] results) {
        View[] targets = new View[outputs.length];
        Arrays.setAll(targets, k -> View.of(outputs[k].array(), extentsOf(results[k])));
        if (Arrays.asList(targets).contains(null)) {
            return false;
        }
        for (int k = 0; k < targets.length; k++) {
            Tables from = new Tables(1);
            from.set(0, Native.sdArrayData(results[k]), false, Native.sdArrayShapeInfo(results[k]));
            Tables to = new Tables(1);
            to.set(0, targets[k].address(), false, frame.of(targets[k].shapeInfo()));
            long[] type = {targets[k].type().toInt()};
            Frame.checkStatus(Tables.execute(
                    frame, Registry.OPS.get("cast").hash(), from, to, new double[0], type, new boolean[0], false));
        }
        return true;
    }

    private static long[] extentsOf(long array) {
        long shapeInfo = Native.sdArrayShapeInfo(array);
        return Frame.readLongs(shapeInfo + Long.BYTES, (int) Frame.readLongs(shapeInfo, 1)[0]);
    }

    private static List<String> names(int count) {
        return IntStream.range(0, count).mapToObj(k -> "input" + k).toList();
    }

    /** An SdPreparedGraph, which takes ND4J's strided arrays where the binding's own class would need copies. */
    @SuppressWarnings("try")
    private static long prepare(Signature signature) {
        try (Scope scope = Scope.open();
                Frame frame = new Frame()) {
            byte[] file = graphOf(signature).toBytes();
            long copy = frame.of(new long[file.length / Long.BYTES + 1]);
            Native.copy(copy, file, file.length);
            long graph = frame.own(
                    Native.sdGraphFromBytesAs(copy, file.length, Graph.Format.FLAT_BUFFERS.ordinal()),
                    Native::sdGraphDelete);
            List<String> losses = signature.gradients == 0 ? List.of() : List.of(LOSS);
            return Frame.checkPointer(Native.sdGraphPrepare(
                    graph,
                    frame.of(List.of(losses.isEmpty() ? RESULT : RESULT_SHAPE)),
                    1,
                    frame.of(names(signature.gradients)),
                    signature.gradients,
                    frame.of(losses),
                    losses.size(),
                    true));
        }
    }

    private static Graph graphOf(Signature signature) {
        Graph graph = new Graph();
        List<Variable> fed = new ArrayList<>();
        for (String name : names(signature.ranks.size())) {
            long[] anyExtents = new long[signature.ranks.get(fed.size())];
            Arrays.fill(anyExtents, -1);
            fed.add(graph.placeholder(name, signature.type, anyExtents));
        }
        Variable upstream = signature.gradients == 0 ? null : fed.remove(fed.size() - 1);
        Variable result = signature.formula.apply(fed).rename(RESULT);
        if (upstream != null) {
            result.shapeOf().rename(RESULT_SHAPE);
            result.mul(upstream).rename(LOSS);
        }
        return graph;
    }
}
