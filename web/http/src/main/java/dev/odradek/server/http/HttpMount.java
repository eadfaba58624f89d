package dev.odradek.server.http;

/**
 * A handler and the paths that it serves.
 *
 * @param needsBroker true if requests get status 503 while the broker does not serve
 */
public record HttpMount(String pathPrefix, boolean needsBroker, HttpHandler handler) {}
