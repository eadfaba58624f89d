package dev.odradek.codegen;

import static java.util.Comparator.comparingInt;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Generates the codec. Its arguments are the directory that lists the messages, and the root of the
 * generated sources.
 */
public final class CodecGenerator {
  private CodecGenerator() {}

  public static void main(String[] arguments) throws IOException {
    // Java source needs ASCII digits, whatever the machine's locale.
    Locale.setDefault(Locale.Category.FORMAT, Locale.ROOT);
    Path input = Path.of(arguments[0]);
    var loader = new SchemaLoader(input.resolve("dropped-fields.json"));
    Map<String, JavaSource> classes = new HashMap<>();
    List<ApiSchemas> apis = new ArrayList<>();
    for (String name : names(input.resolve("apis.txt"))) {
      var api = new ApiSchemas(name, loader.load(name + "Request"), loader.load(name + "Response"));
      apis.add(api);
      classes.put(name + "Request", MessageClass.of(api.request()));
      classes.put(name + "Response", MessageClass.of(api.response()));
    }
    for (String record : names(input.resolve("records.txt"))) {
      classes.put(record, MessageClass.of(loader.load(record)));
    }
    apis.sort(comparingInt(ApiSchemas::key));
    classes.put("ApiKey", ApiKeyEnum.of(apis.stream().map(ApiSchemas::request).toList()));
    classes.put(
        "ErrorResponses",
        ErrorResponsesClass.of(apis, SchemaLoader.readJson(input.resolve("error-responses.json"))));
    save(classes, Path.of(arguments[1], "dev", "odradek", "protocol", "message"));
  }

  private static List<String> names(Path list) throws IOException {
    return Files.readAllLines(list).stream()
        .map(String::strip)
        .filter(line -> !line.isEmpty() && !line.startsWith("#"))
        .toList();
  }

  /**
   * Writes the classes and deletes stale ones. Unchanged files are not touched, or every build
   * would recompile every module.
   */
  private static void save(Map<String, JavaSource> classes, Path directory) throws IOException {
    Files.createDirectories(directory);
    try (Stream<Path> files = Files.list(directory)) {
      for (Path file : files.toList()) {
        JavaSource source = classes.get(file.getFileName().toString().replace(".java", ""));
        if (source == null || !source.toString().equals(Files.readString(file))) {
          Files.delete(file);
        }
      }
    }
    for (Map.Entry<String, JavaSource> each : classes.entrySet()) {
      Path file = directory.resolve(each.getKey() + ".java");
      if (!Files.exists(file)) {
        Files.writeString(file, each.getValue().toString());
      }
    }
  }
}
