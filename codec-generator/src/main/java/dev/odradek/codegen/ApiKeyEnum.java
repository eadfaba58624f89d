package dev.odradek.codegen;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Generates the enum {@code ApiKey} from the request schemas. */
record ApiKeyEnum(JavaSource source, List<Schema> requests) {
  static JavaSource of(List<Schema> requests) {
    var source = new JavaSource();
    source.line("@NullMarked");
    source.block("public enum ApiKey", new ApiKeyEnum(source, requests)::writeMembers);
    return source;
  }

  private void writeMembers() {
    for (Schema request : requests) {
      source.line(
          "%s(%d, \"%s\", %d, %d),"
              .formatted(
                  constant(request),
                  request.apiKey(),
                  title(request),
                  request.versions().highest(),
                  request.flexible().isEmpty() ? Short.MAX_VALUE : request.flexible().lowest()));
    }
    """
    ;
    private final short id;
    private final String title;
    private final short highestVersion;
    private final int firstFlexibleVersion;
    ApiKey(int id, String title, int highestVersion, int firstFlexibleVersion) {
      this.id = (short) id;
      this.title = title;
      this.highestVersion = (short) highestVersion;
      this.firstFlexibleVersion = firstFlexibleVersion;
    }
    public short id() { return id; }
    public String title() { return title; }
    public short highestVersion() { return highestVersion; }
    public boolean isFlexible(int version) { return version >= firstFlexibleVersion; }
    """
        .lines()
        .forEach(source::line);
    writeNamesMethod("Groups", FieldRole.GROUP);
    writeNamesMethod("Topics", FieldRole.TOPIC);
    writeNamesMethod("Partitions", FieldRole.PARTITION);
    writeSwitch("public static @Nullable ApiKey of(int id)", ApiKeyEnum::constant, "return null;");
    for (String kind : List.of("Request", "Response")) {
      writeSwitch(
          "public Message read" + kind + "(WireReader in, int version)",
          request -> title(request) + kind + ".read(in, version)",
          "throw new AssertionError(this);");
    }
  }

  /** Generates the method that says whether an API's requests have a field of that role. */
  private void writeNamesMethod(String things, FieldRole role) {
    source.line(
        requests.stream()
            .filter(request -> request.body().roles().anyMatch(role::equals))
            .map(request -> "id == " + request.apiKey())
            .collect(joining(" || ", "public boolean names" + things + "() { return ", "; }")));
  }

  private void writeSwitch(String method, Function<Schema, String> result, String otherwise) {
    Runnable cases =
        () -> {
          for (Schema request : requests) {
            source.line("case %d: return %s;".formatted(request.apiKey(), result.apply(request)));
          }
          source.line("default: " + otherwise);
        };
    source.block(method, () -> source.block("switch (id)", cases));
  }

  private static String title(Schema request) {
    return request.body().name().replaceFirst("Request$", "");
  }

  private static String constant(Schema request) {
    return title(request).replaceAll("(?<=[a-z])(?=[A-Z])", "_").toUpperCase(Locale.ROOT);
  }
}
