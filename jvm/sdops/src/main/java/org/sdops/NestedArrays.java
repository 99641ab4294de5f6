package org.sdops;

import java.lang.reflect.Array;
import java.util.Arrays;

/** Copies nested Java arrays into one array. */
final class NestedArrays {
    private final long[] shape;
    /** The indices of the part that is being copied. */
    private final int[] path;

    private final Object elements;
    private int copied;

    private NestedArrays(Object[] nested) {
        int rank = 0;
        Class<?> type = nested.getClass();
        for (; type.isArray(); type = type.getComponentType()) {
            rank++;
        }
        if (!type.isPrimitive() || type == char.class) {
            throw new SdopsException("a " + nested.getClass().getSimpleName() + " does not hold primitive numbers");
        }
        shape = new long[rank];
        path = new int[rank];
        Object first = nested;
        double length = 1;
        for (int axis = 0; axis < rank; axis++) {
            shape[axis] = first == null ? 0 : Array.getLength(first);
            first = shape[axis] == 0 ? null : Array.get(first, 0);
            length *= shape[axis];
        }
        elements = Array.newInstance(type, Transfers.javaLength((long) length));
    }

    static NDArray copyOf(Object[] nested) {
        NestedArrays all = new NestedArrays(nested);
        all.append(nested, 0);
        return all.toArray();
    }

    private void append(Object part, int axis) {
        int length = part == null ? -1 : Array.getLength(part);
        if (length != shape[axis]) {
            String found = part == null ? " is null" : " has " + length + " values, but the first has " + shape[axis];
            throw new SdopsException("row " + Arrays.toString(Arrays.copyOf(path, axis)) + found);
        }
        if (part instanceof Object[] parts) {
            for (path[axis] = 0; path[axis] < length; path[axis]++) {
                append(parts[path[axis]], axis + 1);
            }
        } else {
            System.arraycopy(part, 0, elements, copied, length);
            copied += length;
        }
    }

    private NDArray toArray() {
        if (elements instanceof double[] doubles) {
            return NDArray.create(doubles, shape);
        } else if (elements instanceof float[] floats) {
            return NDArray.create(floats, shape);
        } else if (elements instanceof long[] longs) {
            return NDArray.create(longs, shape);
        } else if (elements instanceof int[] ints) {
            return NDArray.create(ints, shape);
        } else if (elements instanceof short[] shorts) {
            return NDArray.create(shorts, shape);
        } else if (elements instanceof byte[] bytes) {
            return NDArray.create(bytes, shape);
        }
        return NDArray.create((boolean[]) elements, shape);
    }
}
