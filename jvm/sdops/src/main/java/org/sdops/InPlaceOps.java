package org.sdops;

/** The methods of {@link NDArray} that write into an array that exists. Those that end in i return this array, x. */
public sealed interface InPlaceOps permits NDArray {
    /** x + y, into a given array, which is returned. */
    default NDArray add(NDArray y, NDArray result) {
        return applyInto("add", y, result);
    }

    /** x - y, into a given array, which is returned. */
    default NDArray sub(NDArray y, NDArray result) {
        return applyInto("subtract", y, result);
    }

    /** x times y, into a given array, which is returned. */
    default NDArray mul(NDArray y, NDArray result) {
        return applyInto("multiply", y, result);
    }

    /** x over y, into a given array, which is returned. */
    default NDArray div(NDArray y, NDArray result) {
        return applyInto("divide", y, result);
    }

    /** x to the power y, into a given array, which is returned. */
    default NDArray pow(NDArray y, NDArray result) {
        return applyInto("Pow", y, result);
    }

    /** x + y, in place. */
    default NDArray addi(NDArray y) {
        return applyInPlace("add", y);
    }

    /** x + y, in place. */
    default NDArray addi(Number y) {
        return applyInPlace("add", y);
    }

    /** x - y, in place. */
    default NDArray subi(NDArray y) {
        return applyInPlace("subtract", y);
    }

    /** x - y, in place. */
    default NDArray subi(Number y) {
        return applyInPlace("subtract", y);
    }

    /** x times y, in place. */
    default NDArray muli(NDArray y) {
        return applyInPlace("multiply", y);
    }

    /** x times y, in place. */
    default NDArray muli(Number y) {
        return applyInPlace("multiply", y);
    }

    /** x over y, in place. */
    default NDArray divi(NDArray y) {
        return applyInPlace("divide", y);
    }

    /** x over y, in place. */
    default NDArray divi(Number y) {
        return applyInPlace("divide", y);
    }

    /** y - x, in place. */
    default NDArray rsubi(NDArray y) {
        return applyInPlace("reversesubtract", y);
    }

    /** y - x, in place. */
    default NDArray rsubi(Number y) {
        return applyInPlace("reversesubtract", y);
    }

    /** y over x, in place. */
    default NDArray rdivi(NDArray y) {
        return applyInPlace("reversedivide", y);
    }

    /** y over x, in place. */
    default NDArray rdivi(Number y) {
        return applyInPlace("reversedivide", y);
    }

    /** x to the power y, in place. */
    default NDArray powi(NDArray y) {
        return applyInPlace("Pow", y);
    }

    /** x to the power y, in place. */
    default NDArray powi(Number y) {
        return applyInPlace("Pow", y);
    }

    /** Overwrites the elements with the values, broadcast and cast to fit. */
    default NDArray assign(NDArray values) {
        return applyInPlace("assign", values);
    }

    /** Overwrites each element with the value. */
    default NDArray assign(Number value) {
        return applyInPlace("assign", value);
    }

    /** Overwrites the elements where the mask is true with the values, broadcast and cast to fit. */
    default NDArray putWhere(NDArray mask, NDArray values) {
        NDArray self = (NDArray) this;
        try (NDArray cast = values.castTo(self.dataType())) {
            Ops.exec("select", Arguments.NONE, new NDArray[] {mask, cast, self}, self);
        }
        return self;
    }

    /** Overwrites the elements where the mask is true with the value. */
    default NDArray putWhere(NDArray mask, Number value) {
        try (NDArray number = NDArray.scalar(((NDArray) this).dataType(), value)) {
            return putWhere(mask, number);
        }
    }

    private NDArray applyInto(String op, NDArray y, NDArray result) {
        Ops.exec(op, Arguments.NONE, new NDArray[] {(NDArray) this, y}, result);
        return result;
    }

    private NDArray applyInPlace(String op, NDArray y) {
        return applyInto(op, y, (NDArray) this);
    }

    private NDArray applyInPlace(String op, Number y) {
        try (NDArray number = Operands.number(op, y, ((NDArray) this).dataType())) {
            return applyInPlace(op, number);
        }
    }
}
