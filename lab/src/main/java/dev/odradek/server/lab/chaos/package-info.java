/**
 * The schedule of faults that a seed stands for.
 *
 * <p>Thread: whichever asks. A schedule has no clock and touches no broker.
 */
@NullMarked
package dev.odradek.server.lab.chaos;

import org.jspecify.annotations.NullMarked;
