package org.sdops;

/**
 * The arithmetic that arrays and graph variables share, with ND4J's names. Operands broadcast as in NumPy. A number
 * takes the type of the operand beside it wherever that type can stand for it. Arithmetic on 16-bit floats takes
 * it at float32's precision and range.
 *
 * @param <T> NDArray or Variable
 */
public sealed interface Operand<T extends Operand<T>> permits NDArray, Variable {
    DataType dataType();

    /** The output of any registered op that takes only this. */
    T apply(String op, Arguments arguments);

    /** The output of any registered op that takes this and y. */
    T apply(String op, T y);

    T apply(String op, Number y);

    default T apply(String op) {
        return apply(op, Arguments.NONE);
    }

    default T add(T y) {
        return apply("add", y);
    }

    default T add(Number y) {
        return apply("add", y);
    }

    default T sub(T y) {
        return apply("subtract", y);
    }

    default T sub(Number y) {
        return apply("subtract", y);
    }

    default T mul(T y) {
        return apply("multiply", y);
    }

    default T mul(Number y) {
        return apply("multiply", y);
    }

    default T div(T y) {
        return apply("divide", y);
    }

    default T div(Number y) {
        return apply("divide", y);
    }

    default T rsub(T y) {
        return apply("reversesubtract", y);
    }

    default T rsub(Number y) {
        return apply("reversesubtract", y);
    }

    default T rdiv(T y) {
        return apply("reversedivide", y);
    }

    default T rdiv(Number y) {
        return apply("reversedivide", y);
    }

    default T pow(T y) {
        return apply("Pow", y);
    }

    default T pow(Number y) {
        return apply("Pow", y);
    }

    default T maximum(T y) {
        return apply("maximum", y);
    }

    default T maximum(Number y) {
        return apply("maximum", y);
    }

    default T minimum(T y) {
        return apply("minimum", y);
    }

    default T minimum(Number y) {
        return apply("minimum", y);
    }

    default T eq(T y) {
        return apply("equals", y);
    }

    default T eq(Number y) {
        return apply("equals", y);
    }

    default T neq(T y) {
        return apply("not_equals", y);
    }

    default T neq(Number y) {
        return apply("not_equals", y);
    }

    default T lt(T y) {
        return apply("less", y);
    }

    default T lt(Number y) {
        return apply("less", y);
    }

    default T lte(T y) {
        return apply("less_equal", y);
    }

    default T lte(Number y) {
        return apply("less_equal", y);
    }

    default T gt(T y) {
        return apply("greater", y);
    }

    default T gt(Number y) {
        return apply("greater", y);
    }

    default T gte(T y) {
        return apply("greater_equal", y);
    }

    default T gte(Number y) {
        return apply("greater_equal", y);
    }

    default T neg() {
        return apply("neg");
    }

    default T abs() {
        return apply("abs");
    }

    default T square() {
        return apply("square");
    }

    default T sqrt() {
        return apply("sqrt");
    }

    default T exp() {
        return apply("exp");
    }

    default T log() {
        return apply("log");
    }

    default T sigmoid() {
        return apply("sigmoid");
    }

    default T castTo(DataType type) {
        return apply("cast", Arguments.NONE.withI(type.number));
    }

    /** Over the given axes, or over all. */
    default T sum(long... axes) {
        return sum(false, axes);
    }

    default T sum(boolean keepDims, long... axes) {
        if (dataType() == DataType.BOOL) {
            throw new SdopsException("a sum needs numbers: to count truth values, cast them to LONG first");
        }
        return apply("reduce_sum", Arguments.NONE.withI(axes).withB(keepDims));
    }

    /** Over the given axes, or over all. */
    default T mean(long... axes) {
        return mean(false, axes);
    }

    default T mean(boolean keepDims, long... axes) {
        return apply("reduce_mean", Arguments.NONE.withI(axes).withB(keepDims));
    }
}
