package dev.odradek.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.odradek.server.json.JsonCodec;
import dev.odradek.server.json.SchemaName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class OpenApiGeneratorTest {
  enum Size {
    EXTRA_LARGE
  }

  record NewOrder(long id, Size size, Map<String, String> notes) {}

  @SchemaName("Receipt")
  record Order(List<Integer> prices, boolean isPaid, @Nullable String reason) {}

  private static JsonNode describe(String route, Class<? extends Record> output) {
    var operation =
        new ApiOperation<>(route, "", NewOrder.class, output, (principal, input) -> null);
    return JsonCodec.parse(JsonCodec.write(OpenApiGenerator.generate(List.of(operation))));
  }

  private static JsonNode json(String text) {
    return JsonCodec.parse(text.replace('\'', '"').getBytes(UTF_8));
  }

  @Test
  void aPathVariableIsAParameterAndTheOtherFieldsAreTheBody() {
    JsonNode operation = describe("POST /{id}", Order.class).at("/paths/~1{id}/post");

    assertThat(operation.get("parameters"))
        .containsExactly(
            json(
                "{'name':'id','in':'path','required':true,'schema':{'type':'integer','format':'int64'}}"));
    assertThat(operation.at("/requestBody/content/application~1json/schema"))
        .isEqualTo(
            json(
                """
                {'type':'object','additionalProperties':false,'required':['size'],'properties':{
                  'size':{'type':'string','enum':['extra-large']},
                  'notes':{'type':'object','additionalProperties':{'type':'string'}}}}
                """));
  }

  @Test
  void anOutputIsPublishedUnderItsSchemaNameAndRequiresAllThatIsNotNullable() {
    JsonNode schemas = describe("GET /orders", Order.class).at("/components/schemas");

    assertThat(schemas.properties())
        .extracting(Map.Entry::getKey)
        .containsExactly("Failure", "Receipt");
    assertThat(schemas.at("/Receipt/required"))
        .extracting(JsonNode::asText)
        .containsExactly("prices", "isPaid");
  }

  @Test
  void anOutputWithoutASchemaNameIsRejected() {
    assertThatThrownBy(() -> describe("GET /orders", NewOrder.class))
        .hasMessageContaining("needs a @SchemaName");
  }
}
