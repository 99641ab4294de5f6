/**
 * ND4J's CPU back end on sdops. ND4J finds it on the class path, so a program names none of these classes.
 */
package org.sdops.nd4j.backend;
