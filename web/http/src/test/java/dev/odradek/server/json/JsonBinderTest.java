package dev.odradek.server.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the tables, single quotes stand for double ones. */
class JsonBinderTest {
  enum Size {
    SMALL,
    EXTRA_LARGE
  }

  record Item(String name) {}

  record Order(
      int id,
      @Nullable Long total,
      boolean isPaid,
      @Nullable Size size,
      List<Item> items,
      Map<String, String> notes) {
    Order {
      if (id < 0) {
        throw new UnsupportedOperationException("negative");
      }
    }

    public boolean isEmpty() {
      return items.isEmpty();
    }
  }

  private static ObjectNode parse(String json) {
    return JsonCodec.parse(json.replace('\'', '"').getBytes(UTF_8));
  }

  private static String write(Order order) {
    return new String(JsonCodec.write(order), UTF_8).replace('"', '\'');
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'id':1}                                    | {'id':1,'isPaid':false,'items':[],'notes':{}}
          {'id':1,'total':null,'isPaid':null,'items':null} | {'id':1,'isPaid':false,'items':[],'notes':{}}
          {'isPaid':'TRUE','total':'2','id':' 1 '}    | {'id':1,'total':2,'isPaid':true,'items':[],'notes':{}}
          {'id':1,'size':'EXTRA_LARGE'}               | {'id':1,'isPaid':false,'size':'extra-large','items':[],'notes':{}}
          {'id':1,'items':[{'name':7}],'notes':{'a':true}} | {'id':1,'isPaid':false,'items':[{'name':'7'}],'notes':{'a':'true'}}
          """)
  void inputIsBoundAndWrittenInItsCanonicalForm(String input, String output) {
    assertThat(write(JsonBinder.bindStrictly(parse(input), Order.class))).isEqualTo(output);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {}                               | The field id is missing. Give it a value.
          {'id':null}                      | The field id is missing.
          {'ib':1}                         | There is no field 'ib'. Choose from id, total, isPaid, size, items, notes.
          {'id':1,'items':[{'nam':'a'}]}   | There is no field 'nam'. Choose from name.
          {'id':1,'items':[{}]}            | The field name is missing.
          {'id':1.5}                       | The field id has to be a whole number of at most 2147483647.
          {'id':2147483648}                | The field id has to be a whole number of at most 2147483647.
          {'id':1,'total':''}              | The field total has to be a whole number of at most 9223372036854775807.
          {'id':[1]}                       | The field id has to be a plain value.
          {'id':1,'isPaid':1}              | The field isPaid has to be one of true, false.
          {'id':1,'size':0}                | The field size has to be one of small, extra-large.
          {'id':1,'items':'a'}             | The field items has to be a list.
          {'id':1,'items':[null]}          | The field items[*] has to be an object.
          {'id':1,'notes':[]}              | The field notes has to be an object.
          {'id':1,'notes':{'a':null}}      | The field notes[*] has to be text. Send JSON as a string.
          []                               | The body has to be one JSON object, and nothing else.
          {'id':1} {}                      | The body has to be one JSON object, and nothing else.
          {'id':1,'id':2}                  | The body is not a JSON object: 'Duplicate field
          {'id':1                          | The body is not a JSON object: 'Unexpected end-of-input
          """)
  void badInputIsRejectedInTheClientsTerms(String input, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> JsonBinder.bindStrictly(parse(input), Order.class))
        .withMessageStartingWith(message)
        .withMessageNotContaining("Source");
  }

  @Test
  void lenientBindingIgnoresUnknownFieldsAtAnyDepth() {
    Order order =
        JsonBinder.bindLeniently(
            parse("{'new':{},'id':1,'items':[{'name':'a','new':1}]}"), Order.class);

    assertThat(order.items()).containsExactly(new Item("a"));
  }

  @Test
  void aConstructorsExceptionIsThrownUnwrapped() {
    assertThatThrownBy(() -> JsonBinder.bindStrictly(parse("{'id':-1}"), Order.class))
        .isExactlyInstanceOf(UnsupportedOperationException.class);
  }
}
