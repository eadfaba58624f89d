package dev.odradek.metadata.security;

/**
 * One access control entry, which allows or denies an operation.
 *
 * @param principal {@code User:name}, or {@code User:*} for all
 * @param host an IP address, a CIDR block, or {@code *}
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
