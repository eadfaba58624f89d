/**
 * The APIs with which producers get an id and write records, and DescribeProducers.
 *
 * <p>Thread: the connection's event loop, or a worker for batches that take long to decompress or
 * convert. A request that has waited for verification continues on the thread that completed it.
 */
@NullMarked
package dev.odradek.server.api.produce;

import org.jspecify.annotations.NullMarked;
