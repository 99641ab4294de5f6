package org.sdops;

import java.util.ArrayList;
import java.util.List;
import org.sdops.internal.Frame;
import org.sdops.internal.Native;

/** A node of control flow that is being built. Its op and inputs are those of sdGraphCreateBody. */
record ControlCall(String op, List<Variable> inputs, int states) {
    /** Builds the bodies, adds the node, and returns its outputs. */
    List<Variable> addTo(Graph outermost, Graph.Body... builders) {
        Graph graph = outermost.innermostOf(inputs);
        List<Graph> bodies = new ArrayList<>();
        try {
            List<List<Variable>> results = new ArrayList<>();
            for (Graph.Body builder : builders) {
                Graph body = newBody(graph);
                bodies.add(body);
                results.add(builder.build(body.inputs()));
            }
            return finish(graph, bodies, results);
        } finally {
            bodies.forEach(Graph::close);
        }
    }

    private Graph newBody(Graph graph) {
        try (Frame frame = new Frame()) {
            long from = Variable.addressesIn(frame, inputs);
            return new Graph(
                    Native.sdGraphCreateBody(graph.addressIn(frame), frame.of(op), from, inputs.size(), states), graph);
        }
    }

    private List<Variable> finish(Graph graph, List<Graph> bodies, List<List<Variable>> results) {
        int count = results.get(0).size();
        if (results.stream().anyMatch(other -> other.size() != count)) {
            throw new SdopsException(op + ": the branches give " + count + " and "
                    + results.get(1).size() + " results");
        }
        try (Frame frame = new Frame()) {
            long from = Variable.addressesIn(frame, inputs);
            long graphs = frame.of(
                    bodies.stream().mapToLong(body -> body.addressIn(frame)).toArray());
            long given = Variable.addressesIn(
                    frame, results.stream().flatMap(List::stream).toList());
            return graph.adoptAll(
                    frame,
                    count,
                    (to, capacity) -> Native.sdGraphApplyBodies(
                            graph.addressIn(frame),
                            frame.of(op),
                            from,
                            inputs.size(),
                            states,
                            graphs,
                            given,
                            count,
                            to,
                            capacity));
        }
    }
}
