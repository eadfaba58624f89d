package dev.odradek.metadata.security;

/** The resources that an ACL applies to: one by name, all by {@code *}, or those with a prefix. */
public record ResourcePattern(ResourceType type, String name, boolean isPrefix) {
  public static final String WILDCARD = "*";

  public boolean matches(String resourceName) {
    return isPrefix ? resourceName.startsWith(name) : isWildcard() || name.equals(resourceName);
  }

  boolean isWildcard() {
    return !isPrefix && name.equals(WILDCARD);
  }
}
