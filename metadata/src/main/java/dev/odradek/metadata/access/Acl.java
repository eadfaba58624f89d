package dev.odradek.metadata.access;

/**
 * One permission or ban.
 *
 * @param principal as {@code User:name}, or {@code User:*}
 * @param host an IP address, a block of them, or {@code *}
 */
public record Acl(String principal, String host, Operation operation, boolean allows) {
  public static final String ANY_USER = "User:*";
  public static final String ANY_HOST = "*";

  public boolean concerns(String caller, Operation wanted) {
    return (principal.equals(caller) || principal.equals(ANY_USER))
        && (operation == wanted
            || operation == Operation.ALL
            || (allows && operation.implies(wanted)));
  }
}
