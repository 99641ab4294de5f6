package org.sdops;

import java.io.InvalidObjectException;
import java.io.Serializable;
import org.sdops.internal.Native;

/**
 * An array as Java serialises it: its elements in C order, little-endian. It comes back dense, untracked, on the host.
 */
final class SerialArray implements Serializable {
    private static final long serialVersionUID = 1L;

    private final int typeNumber;
    private final long[] shape;
    private final byte[] elements;

    SerialArray(NDArray array) {
        typeNumber = array.dataType().number;
        shape = array.shape();
        elements = Transfers.bytesOf(array);
    }

    private Object readResolve() throws InvalidObjectException {
        DataType type = DataType.withNumber(typeNumber);
        if (elements.length % type.width() != 0) {
            throw new InvalidObjectException(elements.length + " bytes are no whole number of " + type + " values");
        }
        try (NDArray array = Transfers.create(
                type, elements.length / type.width(), shape, (target, bytes) -> Native.copy(target, elements, bytes))) {
            return elements.length == 0 ? array.detach() : array.reshape(shape);
        }
    }
}
