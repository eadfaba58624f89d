package dev.odradek.server.request;

import java.util.function.UnaryOperator;

/**
 * How a broker lets itself be taken for another.
 *
 * @param release clients are served none but its versions
 * @param routeWrapper is given each route, and gives the one to use
 */
public record ApiOverrides(KafkaRelease release, UnaryOperator<Route<?>> routeWrapper) {
  public static final ApiOverrides NONE = new ApiOverrides(KafkaRelease.NEWEST, route -> route);
}
