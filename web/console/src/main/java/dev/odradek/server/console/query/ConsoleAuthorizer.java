package dev.odradek.server.console.query;

import static dev.odradek.platform.Sanitizer.quote;

import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.security.AclOperation;
import dev.odradek.metadata.security.ResourceType;
import dev.odradek.server.authorizer.Authorizer;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
import java.util.Locale;

/** Applies the broker's ACLs to an HTTP principal. */
public record ConsoleAuthorizer(Authorizer authorizer) {
  public Permissions permissionsOf(HttpPrincipal principal) {
    return authorizer.permissionsOf(principal.user(), principal.host(), "HTTP");
  }

  /** Throws {@link HttpApiException} unless the principal may do the operation on the resource. */
  public void require(
      HttpPrincipal principal, AclOperation operation, ResourceType type, String name) {
    if (!permissionsOf(principal).authorize(operation, type, name)) {
      throw new HttpApiException(
          ApiException.authorizationFailed(type).error(),
          "No ACL lets %s do %s on the %s %s. Ask for one."
              .formatted(
                  quote(principal.user()),
                  operation.kafkaName(),
                  type.kafkaName().toLowerCase(Locale.ROOT),
                  quote(name)));
    }
  }
}
