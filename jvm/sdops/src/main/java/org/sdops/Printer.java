package org.sdops;

/** Writes an array as nested lists. */
final class Printer {
    /** A longer axis shows this many items at each end. */
    private static final int EDGE = 3;

    private static final int WHOLE_AXIS = 10;
    private static final int MOST_ELEMENTS = 1000;

    private final NDArray array;
    private final long[] index;
    private final StringBuilder text = new StringBuilder();
    private int printed;

    private Printer(NDArray array) {
        this.array = array;
        index = new long[array.rank()];
    }

    static String print(NDArray array) {
        if (array.length() == 0) {
            return array.shapeInfo() + " []";
        }
        Printer printer = new Printer(array);
        printer.append(0);
        return array.shapeInfo() + (array.rank() > 1 ? "\n" : " ") + printer.text;
    }

    private void append(int axis) {
        if (axis == index.length) {
            text.append(element());
            printed++;
            return;
        }
        long extent = array.size(axis);
        String separator = axis == index.length - 1 ? ", " : ",\n" + " ".repeat(axis + 1);
        text.append('[');
        for (long i = 0; i < extent; i++) {
            text.append(i == 0 ? "" : separator);
            if (printed >= MOST_ELEMENTS || extent > WHOLE_AXIS && i == EDGE) {
                text.append("...");
                i = printed >= MOST_ELEMENTS ? extent : extent - EDGE - 1;
            } else {
                index[axis] = i;
                append(axis + 1);
            }
        }
        text.append(']');
    }

    private String element() {
        return switch (array.dataType()) {
            case DOUBLE -> Double.toString(array.getDouble(index));
            case FLOAT, HALF, BFLOAT16 -> Float.toString((float) array.getDouble(index));
            case BOOL -> Boolean.toString(array.getLong(index) != 0);
            case UINT64 -> Long.toUnsignedString(array.getLong(index));
            default -> Long.toString(array.getLong(index));
        };
    }
}
