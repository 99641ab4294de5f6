/**
 * Arrays, ops and graphs on native memory. Start at {@link org.sdops.NDArray} and {@link org.sdops.Graph}.
 *
 * <p>A refused call throws {@link org.sdops.SdopsException} and changes nothing. Using what is closed throws
 * {@link IllegalStateException}. Threads may share every object, except a {@link org.sdops.Scope} and a
 * {@link org.sdops.Fitter}.
 */
package org.sdops;
