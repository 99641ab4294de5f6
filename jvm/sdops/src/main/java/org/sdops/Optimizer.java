package org.sdops;

import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.ToIntBiFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.sdops.internal.Frame;
import org.sdops.internal.NativeFits;

/** Trains a graph's variables, or tracked arrays, in place and step by step. What is refused changes nothing. */
public final class Optimizer extends Resource {
    /** How a gradient becomes a step. The defaults are PyTorch's. It is immutable. */
    public static final class Rule {
        private final int kind;
        private final double rate;
        private final double momentum;
        private final double beta2;
        private final double epsilon;
        private final double weightDecay;
        private final double clipNorm;

        private Rule(
                int kind,
                double rate,
                double momentum,
                double beta2,
                double epsilon,
                double weightDecay,
                double clipNorm) {
            this.kind = kind;
            this.rate = rate;
            this.momentum = momentum;
            this.beta2 = beta2;
            this.epsilon = epsilon;
            this.weightDecay = weightDecay;
            this.clipNorm = clipNorm;
        }

        /** Gradient descent. A momentum of 0 keeps no state. */
        public static Rule sgd(double rate, double momentum) {
            return new Rule(0, rate, momentum, 0, 0, 0, 0);
        }

        /** Adam, with betas of 0.9 and 0.999, and an epsilon of 1e-8. */
        public static Rule adam(double rate) {
            return adamW(rate, 0);
        }

        /** Adam with a weight decay. */
        public static Rule adamW(double rate, double weightDecay) {
            return new Rule(1, rate, 0.9, 0.999, 1e-8, weightDecay, 0);
        }

        /** The shares of its mean and of its mean square that Adam keeps at each step. */
        public Rule withBetas(double first, double second) {
            return new Rule(kind, rate, first, second, epsilon, weightDecay, clipNorm);
        }

        /** What Adam adds to the root of its mean square. */
        public Rule withEpsilon(double added) {
            return new Rule(kind, rate, momentum, beta2, added, weightDecay, clipNorm);
        }

        /** Each step first shrinks the variables by this times the rate. */
        public Rule withWeightDecay(double decay) {
            return new Rule(kind, rate, momentum, beta2, epsilon, decay, clipNorm);
        }

        /** Gradients whose joint Euclidean norm is larger are scaled down to this. 0 sets no limit. */
        public Rule withClipNorm(double norm) {
            return new Rule(kind, rate, momentum, beta2, epsilon, weightDecay, norm);
        }

        /** An SdRule. Its kind is padded to a word, which on a little-endian machine is a long. */
        private long copyTo(Frame frame) {
            return frame.of(
                    new double[] {Double.longBitsToDouble(kind), rate, momentum, beta2, epsilon, weightDecay, clipNorm
                    });
        }
    }

    /** The tracked arrays' buffers, if they borrow any. */
    private final Object borrowed;

    /** Over the float variables that the loss depends on. The loss is the sum of its elements. */
    public Optimizer(Variable loss, Rule rule) {
        super(create(frame -> NativeFits.sdOptimizerForGraph(loss.addressIn(frame), rule.copyTo(frame))));
        borrowed = null;
    }

    /** Over arrays that require a gradient. */
    public Optimizer(Map<String, NDArray> tracked, Rule rule) {
        super(create(frame -> {
            Feeds arrays = Feeds.of(frame, tracked);
            return NativeFits.sdOptimizerForArrays(arrays.names(), arrays.arrays(), arrays.count(), rule.copyTo(frame));
        }));
        borrowed = tracked.values().stream()
                .map(array -> ((ArrayHandle) array.open()).borrowed)
                .toList();
    }

    private static PointerHandle create(ToLongFunction<Frame> make) {
        try (Frame frame = new Frame()) {
            return new PointerHandle(make.applyAsLong(frame), NativeFits::sdOptimizerDelete);
        }
    }

    /**
     * For a graph: runs it, and updates its variables. Returns the loss before the step, and refuses if that or a
     * gradient is not finite.
     */
    public double step(Map<String, NDArray> feeds) {
        return stepWith((frame, loss) -> {
            Feeds fed = Feeds.of(frame, feeds);
            return NativeFits.sdOptimizerStep(addressIn(frame), fed.names(), fed.arrays(), fed.count(), loss);
        });
    }

    /** Likewise for tracked arrays. It calls {@code result.backward()} itself. */
    public double step(NDArray result) {
        return stepWith((frame, loss) -> NativeFits.sdOptimizerStepOn(
                addressIn(frame), result.handleIn(frame).address(), loss));
    }

    /** The steps taken, also those before a checkpoint that was loaded. */
    public long steps() {
        try (Frame frame = new Frame()) {
            return NativeFits.sdOptimizerSteps(addressIn(frame));
        }
    }

    /** The learning rate. */
    public double rate() {
        try (Frame frame = new Frame()) {
            return NativeFits.sdOptimizerRate(addressIn(frame));
        }
    }

    /** For the steps from now on. */
    public void setRate(double rate) {
        call(frame -> NativeFits.sdOptimizerSetRate(addressIn(frame), rate));
    }

    /** A frozen variable keeps its value and its state. */
    public void setFrozen(String name, boolean frozen) {
        call(frame -> NativeFits.sdOptimizerSetFrozen(addressIn(frame), frame.of(name), frozen));
    }

    /**
     * Writes a checkpoint: the variables' values and states, the rule, and which are frozen. A failed save leaves the
     * old file whole.
     */
    public void save(Path file) {
        call(frame -> NativeFits.sdOptimizerSave(
                addressIn(frame), frame.of(file.toFile().getPath())));
    }

    /** The checkpoint must have this optimiser's names, types and shapes. */
    public void load(Path file) {
        call(frame -> NativeFits.sdOptimizerLoad(
                addressIn(frame), frame.of(file.toFile().getPath())));
    }

    private double stepWith(ToIntBiFunction<Frame, Long> step) {
        try (Frame frame = new Frame()) {
            long loss = frame.of(new long[1]);
            call(inner -> step.applyAsInt(inner, loss));
            return Double.longBitsToDouble(Frame.readLongs(loss, 1)[0]);
        }
    }

    private void call(ToIntFunction<Frame> work) {
        try (Frame frame = new Frame()) {
            Frame.checkStatus(work.applyAsInt(frame));
        } finally {
            Reference.reachabilityFence(borrowed);
        }
    }

    private long addressIn(Frame frame) {
        return ((PointerHandle) enter(frame)).address;
    }
}
