package dev.odradek.server.api;

import java.util.function.UnaryOperator;

/**
 * How a broker lets itself be taken for another.
 *
 * @param release clients are served none but its versions
 * @param wrapper is given each route, and gives the one to use
 */
public record Pose(Release release, UnaryOperator<Route<?>> wrapper) {
  public static final Pose NONE = new Pose(Release.NEWEST, route -> route);
}
