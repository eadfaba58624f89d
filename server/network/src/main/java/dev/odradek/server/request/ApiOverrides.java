package dev.odradek.server.request;

import java.util.function.UnaryOperator;

/**
 * Lets a test make a broker look like an older Kafka release, or intercept its requests.
 *
 * @param release clients are served only the API versions of this release
 * @param routeWrapper is given each route, and returns the one to use in its place
 */
public record ApiOverrides(KafkaRelease release, UnaryOperator<Route<?>> routeWrapper) {
  public static final ApiOverrides NONE = new ApiOverrides(KafkaRelease.NEWEST, route -> route);
}
