/** What sdops's own modules share. It is no part of the API, and a wrong call here can crash the JVM. */
package org.sdops.internal;
