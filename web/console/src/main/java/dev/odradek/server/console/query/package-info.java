/**
 * The queries from which the console builds its picture of the cluster. Only one broker knows a
 * given log, group or connection, so a query is sent to that broker as JSON and handled there,
 * under the ACLs of the HTTP principal.
 *
 * <p>Thread: any that may block, and so never an event loop.
 */
@NullMarked
package dev.odradek.server.console.query;

import org.jspecify.annotations.NullMarked;
