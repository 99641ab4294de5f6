package org.sdops;

/** A refused call. The message names the cause. */
public final class SdopsException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    public SdopsException(String message) {
        super(message);
    }
}
