package dev.odradek.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.StreamSupport;
import javax.net.ssl.SSLContext;

/**
 * A client of a broker's HTTP listener. It checks every API request and response against the
 * OpenAPI description that the broker serves.
 */
public final class HttpApiClient {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final JsonSchemaFactory SCHEMAS =
      JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012);

  private final URI url;
  private final HttpClient client;
  private final Map<String, String> headers = new HashMap<>();
  private final Set<String> succeeded = new HashSet<>();
  private JsonNode openApi;

  public HttpApiClient(URI url) {
    this(url, null);
  }

  public HttpApiClient(URI url, SSLContext tls) {
    this.url = url;
    HttpClient.Builder builder = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
    client = (tls == null ? builder : builder.sslContext(tls)).build();
  }

  public HttpApiClient with(String header, String value) {
    headers.put(header, value);
    return this;
  }

  public HttpApiClient as(String user, String password) {
    return with(
        "Authorization",
        "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)));
  }

  public HttpResponse<String> send(String method, String path, String body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(url.resolve(path))
            .timeout(Duration.ofSeconds(60))
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    headers.forEach(request::header);
    return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
  }

  public String page(String path) {
    HttpResponse<String> response = send("GET", path, "");
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }

  public static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Sends a request such as {@code POST /topics {'topic':'a'}}, in which single quotes stand for
   * double ones, and asserts the status.
   */
  public JsonNode call(int status, String line) {
    String[] words = line.split(" ", 3);
    String body = words.length < 3 ? "" : words[2].replace('\'', '"');
    HttpResponse<String> response = send(words[0], "/api/v1" + words[1], body);
    assertThat(response.statusCode())
        .as("the status of %s, with %s", line, response.body())
        .isEqualTo(status);
    JsonNode json = parse(response.body());
    String route = routeOf(words[1].replaceAll("\\?.*", ""));
    JsonNode operation = openApi.path("paths").path(route).path(words[0].toLowerCase(Locale.ROOT));
    assertMatchesSchema(json, operation.path("responses").path(status == 200 ? "200" : "default"));
    if (status == 200) {
      succeeded.add(words[0] + " " + route);
      Pattern.compile("[?&](\\w+)=")
          .matcher(words[1])
          .results()
          .forEach(
              name ->
                  assertThat(operation.path("parameters").findValuesAsText("name"))
                      .contains(name.group(1)));
      if (!body.isEmpty()) {
        assertMatchesSchema(parse(body), operation.path("requestBody"));
      }
    }
    return json;
  }

  public JsonNode call(String line) {
    return call(200, line);
  }

  public String errorMessage(int status, String line) {
    return call(status, line).path("message").asText();
  }

  private String routeOf(String path) {
    openApi = openApi == null ? parse(page("/api/v1/openapi.json")) : openApi;
    return openApi.path("paths").properties().stream()
        .map(Map.Entry::getKey)
        .filter(route -> path.matches(route.replaceAll("\\{\\w+}", "[^/]*")))
        .findAny()
        .orElseThrow(() -> new AssertionError(path + " is not described"));
  }

  private void assertMatchesSchema(JsonNode document, JsonNode bodySpec) {
    ObjectNode schema =
        (ObjectNode)
            bodySpec.required("content").required("application/json").required("schema").deepCopy();
    schema.set("components", openApi.get("components"));
    assertThat(SCHEMAS.getSchema(schema).validate(document))
        .as("what is not as described in %s", document)
        .isEmpty();
  }

  /**
   * Returns the operations in the OpenAPI description that this client has never called
   * successfully.
   */
  public List<String> untriedOperations() {
    return openApi.path("paths").properties().stream()
        .flatMap(
            route ->
                route.getValue().properties().stream()
                    .map(method -> method.getKey().toUpperCase(Locale.ROOT) + " " + route.getKey()))
        .filter(operation -> !succeeded.contains(operation))
        .toList();
  }

  /** Returns the text at a JSON pointer in each element of an array. */
  public static List<String> each(JsonNode array, String pointer) {
    return StreamSupport.stream(array.spliterator(), false)
        .map(element -> element.at(pointer).asText())
        .toList();
  }
}
