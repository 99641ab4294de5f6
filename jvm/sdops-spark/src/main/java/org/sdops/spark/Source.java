package org.sdops.spark;

import static org.sdops.spark.Layout.require;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.UserDefinedType;
import org.sdops.DataType;

/**
 * A column that feeds a placeholder. A value that the placeholder's type would change is refused, except that floats
 * round.
 *
 * @param width the values in a row
 */
record Source(String name, boolean isArray, int width, String placeholder, DataType type) implements Serializable {
    /** From here on, a double does not hold every integer. */
    private static final double EXACT_INTEGERS = 0x1p53;

    static Source of(Dataset<Row> data, String name, String placeholder, DataType type) {
        Column column = named(data, name);
        org.apache.spark.sql.types.DataType own =
                data.select(column).schema().fields()[0].dataType();
        require(
                !(own instanceof UserDefinedType),
                "column '" + name + "' is no number or array; for a vector, there is vector_to_array");
        Dataset<Row> present = data.filter(column.isNotNull());
        if (!holdsNumbers(own instanceof ArrayType array ? array.elementType() : own)) {
            List<Row> first = present.select(column.cast("string")).takeAsList(1);
            throw new IllegalArgumentException("column '" + name + "' has "
                    + (first.isEmpty() ? "" : "'" + first.get(0).getString(0) + "', of ") + "the type "
                    + own.simpleString() + ", but '" + placeholder + "' takes numbers, or arrays of them");
        }
        int width = 1;
        if (own instanceof ArrayType) {
            List<Row> first = present.select(functions.size(column)).takeAsList(1);
            width = first.isEmpty() ? 1 : first.get(0).getInt(0);
            require(width > 0, "column '" + name + "' has an empty array");
        }
        return new Source(name, own instanceof ArrayType, width, placeholder, type);
    }

    /** A CSV file's numbers are strings unless it is read with a schema. */
    private static boolean holdsNumbers(org.apache.spark.sql.types.DataType type) {
        return type instanceof NumericType
                || type instanceof BooleanType
                || type instanceof StringType
                || type instanceof NullType;
    }

    /** A column's own name may have dots. Any other is Spark's to resolve, as a field of a struct is. */
    static Column named(Dataset<Row> data, String name) {
        return data.col(Arrays.asList(data.columns()).contains(name) ? "`" + name.replace("`", "``") + "`" : name);
    }

    /** Copies a row's field to `values` from `at` on. Returns false if it lacks a value. */
    boolean read(Row row, int field, double[] values, int at) {
        if (row.isNullAt(field)) {
            return false;
        }
        if (!isArray) {
            values[at] = numberOf(row.get(field));
            return true;
        }
        List<Object> array = row.getList(field);
        if (array.size() != width) {
            throw new IllegalArgumentException(
                    "column '" + name + "' has arrays of " + width + " and of " + array.size() + " values");
        }
        int next = at;
        for (Object value : array) {
            if (value == null) {
                return false;
            }
            values[next++] = numberOf(value);
        }
        return true;
    }

    private double numberOf(Object value) {
        if (value instanceof Boolean truth) {
            return truth ? 1 : 0;
        }
        Number number = value instanceof String text ? parse(text) : (Number) value;
        double rounded = number.doubleValue();
        if (type.isFloat()) {
            boolean isFinite = Double.isFinite(rounded) || number instanceof BigDecimal;
            if (isFinite && Math.abs(rounded) >= overflow()) {
                throw refusal(value, "is too large");
            }
            return rounded;
        }
        if (rounded != Math.rint(rounded)
                || number instanceof BigDecimal decimal
                        && decimal.stripTrailingZeros().scale() > 0) {
            throw refusal(value, "is no whole number");
        }
        if (!isInRange(rounded)) {
            throw refusal(value, type == DataType.BOOL ? "is neither 0 nor 1" : "is out of range");
        }
        if (Math.abs(rounded) >= EXACT_INTEGERS) {
            throw refusal(value, "would lose digits, as integers from 2^53 up do,");
        }
        return rounded;
    }

    private BigDecimal parse(String text) {
        try {
            return new BigDecimal(text.strip());
        } catch (NumberFormatException other) {
            throw refusal(text, "is no number");
        }
    }

    /** The least size that a float type rounds to infinity. */
    private double overflow() {
        return switch (type) {
            case HALF -> 65520;
            case BFLOAT16 -> 0x1.ffp127;
            case FLOAT -> 0x1.ffffffp127;
            default -> Double.POSITIVE_INFINITY;
        };
    }

    private boolean isInRange(double whole) {
        double count = Math.scalb(1.0, type == DataType.BOOL ? 1 : Byte.SIZE * type.width());
        return switch (type) {
            case BYTE, SHORT, INT, LONG -> whole >= -count / 2 && whole < count / 2;
            default -> whole >= 0 && whole < count;
        };
    }

    private IllegalArgumentException refusal(Object value, String fault) {
        return new IllegalArgumentException("column '" + name + "' has '" + value + "', which " + fault + " for the "
                + type + " placeholder '" + placeholder + "'");
    }
}
