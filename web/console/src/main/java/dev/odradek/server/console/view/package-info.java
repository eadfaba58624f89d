/**
 * The operations of the JSON API. Each combines the metadata and the results of queries to brokers
 * into a view of the whole cluster, limited to what the principal may see. The components of the
 * nested records are the API's JSON fields, and must keep their names.
 *
 * <p>Thread: any that may block, and so never an event loop.
 */
@NullMarked
package dev.odradek.server.console.view;

import org.jspecify.annotations.NullMarked;
