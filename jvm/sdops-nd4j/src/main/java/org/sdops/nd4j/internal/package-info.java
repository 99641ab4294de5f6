/** What the drop-in and the back end share. It is no part of the API. */
package org.sdops.nd4j.internal;
