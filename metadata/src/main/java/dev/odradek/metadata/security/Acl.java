package dev.odradek.metadata.security;

/**
 * One permission or ban.
 *
 * @param principal as {@code User:name}, or {@code User:*}
 * @param host an IP address, a block of them, or {@code *}
 */
public record Acl(String principal, String host, AclOperation operation, boolean allows) {
  public static final String ANY_USER = "User:*";
  public static final String ANY_HOST = "*";

  public boolean matches(String requestPrincipal, AclOperation requested) {
    return (principal.equals(requestPrincipal) || principal.equals(ANY_USER))
        && (operation == requested
            || operation == AclOperation.ALL
            || (allows && operation.implies(requested)));
  }
}
