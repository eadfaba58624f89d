package dev.odradek.codegen;

import static java.util.Objects.requireNonNull;

/** The two schemas of one API, under its name in {@code apis.txt}. */
record ApiSchemas(String name, Schema request, Schema response) {
  int key() {
    return requireNonNull(request.apiKey());
  }
}
