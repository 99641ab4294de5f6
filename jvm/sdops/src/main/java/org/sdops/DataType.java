package org.sdops;

/** Element types, with ND4J's names. */
public enum DataType {
    BOOL(1, 524288, 1),
    BYTE(7, 32768, 1),
    SHORT(8, 65536, 2),
    INT(9, 131072, 4),
    LONG(10, 262144, 8),
    UBYTE(11, 8421376, 1),
    UINT16(12, 8454144, 2),
    UINT32(13, 8519680, 4),
    UINT64(14, 8650752, 8),
    HALF(3, 4096, 2),
    BFLOAT16(17, 2048, 2),
    FLOAT(5, 8192, 4),
    DOUBLE(6, 16384, 8);

    private static final DataType[] ALL = values();

    /** libnd4j's number for it, and its bits in a shapeInfo. */
    final int number;

    final long extras;
    private final int width;

    DataType(int number, long extras, int width) {
        this.number = number;
        this.extras = extras;
        this.width = width;
    }

    /** The bytes in one element. */
    public int width() {
        return width;
    }

    public boolean isFloat() {
        return this == HALF || this == BFLOAT16 || this == FLOAT || this == DOUBLE;
    }

    static DataType withNumber(int number) {
        for (DataType type : ALL) {
            if (type.number == number) {
                return type;
            }
        }
        throw new SdopsException("unsupported data type number " + number);
    }

    static DataType withExtras(long extras) {
        for (DataType type : ALL) {
            if (type.extras == extras) {
                return type;
            }
        }
        throw new SdopsException("unsupported data type in the extras " + extras);
    }
}
