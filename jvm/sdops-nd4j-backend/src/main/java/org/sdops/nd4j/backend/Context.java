package org.sdops.nd4j.backend;

import org.bytedeco.javacpp.Pointer;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.ops.BaseOpContext;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.factory.Nd4j;

/** The arrays and arguments of a custom op's call. They stay on the heap until the op runs. */
final class Context extends BaseOpContext {
    /** Null until its states are set. */
    private Generator generator;

    private boolean inPlace;

    static boolean isInPlace(OpContext context) {
        return context instanceof Context own && own.inPlace;
    }

    /** The generator whose states were set here, or else the thread's. */
    static Generator generatorOf(OpContext context) {
        return context instanceof Context own && own.generator != null ? own.generator : Generator.of(Nd4j.getRandom());
    }

    @Override
    public void setRngStates(long root, long node) {
        generator = new Generator(root, node);
    }

    @Override
    public Pair<Long, Long> getRngStates() {
        return generatorOf(this).states();
    }

    @Override
    public Pointer contextPointer() {
        throw Ops.missing("a native context");
    }

    @Override
    public void markInplace(boolean marked) {
        inPlace = marked;
    }

    @Override
    public void allowHelpers(boolean allowed) {}

    /** The outputs' shapes are always checked. */
    @Override
    public void shapeFunctionOverride(boolean overrides) {}

    @Override
    public void close() {}
}
