package org.sdops.nd4j;

import org.nd4j.linalg.api.ndarray.INDArray;

/** Where an ND4J array lies in native memory. The array must be kept reachable while these are in use. */
final class Addresses {
    private Addresses() {}

    static boolean isPlain(INDArray array) {
        return array != null && !array.isCompressed() && !array.isS() && !array.wasClosed();
    }

    /** The first element. For a view, data().address() would be its parent's. */
    static long data(INDArray array) {
        return array.isEmpty() ? 0 : array.data().addressPointer().address();
    }

    static long shapeInfo(INDArray array) {
        return array.shapeInfoDataBuffer().addressPointer().address();
    }
}
