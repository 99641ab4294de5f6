package org.sdops.release01;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.sdops.release01.Checks.assertHolds;
import static org.sdops.release01.Checks.assertIs;
import static org.sdops.release01.Checks.evaluate;
import static org.sdops.release01.Checks.matrix;
import static org.sdops.release01.Checks.vector;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.sdops.Arguments;
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.Operand;
import org.sdops.Variable;

/** The named methods of arrays and of variables. */
class ArithmeticTest {
    /** What an op gives for x = [1, 2, 4] and y = 2, whether y is an operand or a number. */
    private record Binary<T>(BiFunction<T, T, T> withOperand, BiFunction<T, Number, T> withNumber, double... z) {}

    private static <T extends Operand<T>> void checkOperands(Function<NDArray, T> make, Function<T, NDArray> read) {
        List<Binary<T>> cases = List.of(
                new Binary<T>(Operand::add, Operand::add, 3, 4, 6),
                new Binary<T>(Operand::sub, Operand::sub, -1, 0, 2),
                new Binary<T>(Operand::mul, Operand::mul, 2, 4, 8),
                new Binary<T>(Operand::div, Operand::div, 0.5, 1, 2),
                new Binary<T>(Operand::rsub, Operand::rsub, 1, 0, -2),
                new Binary<T>(Operand::rdiv, Operand::rdiv, 2, 1, 0.5),
                new Binary<T>(Operand::pow, Operand::pow, 1, 4, 16),
                new Binary<T>(Operand::maximum, Operand::maximum, 2, 2, 4),
                new Binary<T>(Operand::minimum, Operand::minimum, 1, 2, 2),
                new Binary<T>(Operand::eq, Operand::eq, 0, 1, 0),
                new Binary<T>(Operand::neq, Operand::neq, 1, 0, 1),
                new Binary<T>(Operand::lt, Operand::lt, 1, 0, 0),
                new Binary<T>(Operand::lte, Operand::lte, 1, 1, 0),
                new Binary<T>(Operand::gt, Operand::gt, 0, 0, 1),
                new Binary<T>(Operand::gte, Operand::gte, 0, 1, 1),
                new Binary<T>((x, y) -> x.apply("mod", y), (x, y) -> x.apply("mod", y), 1, 0, 0));
        T x = make.apply(vector(1, 2, 4));
        for (Binary<T> one : cases) {
            assertHolds(read.apply(one.withOperand().apply(x, make.apply(vector(2)))), one.z());
            assertHolds(read.apply(one.withNumber().apply(x, 2)), one.z());
        }

        T signed = make.apply(vector(-3, 4));
        T one = make.apply(vector(1));
        assertHolds(read.apply(signed.neg()), 3, -4);
        assertHolds(read.apply(signed.abs()), 3, 4);
        assertHolds(read.apply(signed.square()), 9, 16);
        assertHolds(read.apply(x.sqrt()), 1, Math.sqrt(2), 2);
        assertHolds(read.apply(one.exp()), Math.E);
        assertHolds(read.apply(x.log()), 0, 0.6931471805599453, 1.3862943611198906);
        assertHolds(read.apply(one.sigmoid()), 0.7310585786300049);
        assertHolds(read.apply(one.apply("log1p")), 0.6931471805599453);
        assertHolds(read.apply(x.apply("percentile", Arguments.NONE.withT(50))), 2);
        assertHolds(read.apply(signed.castTo(DataType.UBYTE)), 0, 4);
        assertEquals(DataType.HALF, x.castTo(DataType.HALF).mul(0.5).dataType());

        T matrix = make.apply(matrix());
        assertHolds(read.apply(matrix.sum()), 21);
        assertHolds(read.apply(matrix.sum(0)), 5, 7, 9);
        assertHolds(read.apply(matrix.mean()), 3.5);
        assertHolds(read.apply(matrix.mean(-1)), 2, 5);
        assertIs(read.apply(matrix.sum(true, 1)), DataType.DOUBLE, 2, 1);
        assertIs(read.apply(matrix.mean(true, 0)), DataType.DOUBLE, 1, 3);
    }

    @Test
    void onArrays() {
        checkOperands(array -> array, array -> array);
        assertHolds(vector(5).apply("mod", vector(3)).apply("add", 1).apply("neg", Arguments.NONE), -3);
    }

    @Test
    void onVariables() {
        try (Graph graph = new Graph()) {
            checkOperands(array -> graph.constant("", array), Checks::evaluate);
            Variable x = graph.constant("x", vector(5));
            assertHolds(evaluate(x.apply("multiply", x).apply("add", 1).apply("neg", Arguments.NONE)), -26);
        }
    }

    @Test
    void inPlace() {
        List<Binary<NDArray>> cases = List.of(
                new Binary<>(NDArray::addi, NDArray::addi, 3, 4, 6),
                new Binary<>(NDArray::subi, NDArray::subi, -1, 0, 2),
                new Binary<>(NDArray::muli, NDArray::muli, 2, 4, 8),
                new Binary<>(NDArray::divi, NDArray::divi, 0.5, 1, 2),
                new Binary<>(NDArray::rsubi, NDArray::rsubi, 1, 0, -2),
                new Binary<>(NDArray::rdivi, NDArray::rdivi, 2, 1, 0.5),
                new Binary<>(NDArray::powi, NDArray::powi, 1, 4, 16),
                new Binary<>(NDArray::assign, NDArray::assign, 2, 2, 2));
        for (Binary<NDArray> one : cases) {
            NDArray first = vector(1, 2, 4);
            NDArray second = first.dup();
            assertSame(first, one.withOperand().apply(first, vector(2)));
            assertSame(second, one.withNumber().apply(second, 2));
            assertHolds(first, one.z());
            assertHolds(second, one.z());
        }
    }

    @Test
    void intoAGivenArray() {
        NDArray x = vector(6);
        NDArray y = vector(2);
        NDArray z = NDArray.zeros(DataType.FLOAT, 1);
        assertSame(z, x.add(y, z));
        assertHolds(z, 8);
        assertHolds(x.sub(y, z), 4);
        assertHolds(x.mul(y, z), 12);
        assertHolds(x.div(y, z), 3);
        assertHolds(x.pow(y, z), 36);
    }
}
