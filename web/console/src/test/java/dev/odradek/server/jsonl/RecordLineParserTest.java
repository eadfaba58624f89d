package dev.odradek.server.jsonl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In the JSON here, single quotes stand for double ones. */
class RecordLineParserTest {
  private static List<RecordLine> parse(String json, Charset charset) {
    List<RecordLine> lines = new ArrayList<>();
    new RecordLineParser().parse(json.replace('\'', '"').getBytes(charset), lines::add);
    return lines;
  }

  private static List<String> headersOf(RecordLine line) {
    return line.headers().stream()
        .map(each -> each.name() + "=" + (each.value() == null ? null : UTF_8.decode(each.value())))
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{'value':'tea é😀'} | tea é😀",
        "{'value':'\\u00e9\\ud83d\\ude00'} | é😀",
        "{'value':''} | ``",
        "{'value':1.50} | 1.50",
        "{'value':false} | false",
        "{'value': { 'b': [1.0E2, -0, 12345678901234567890123], 'a': '😀', 'a': null }} | {'b':[1.0E2,-0,12345678901234567890123],'a':'😀','a':null}",
        "{'value':'dGVh','encoding':' Base64'} | tea",
        "{'valueEncoding':'hex','value':'74 65 61','encoding':'base64'} | tea",
        "\uFEFF[{'payload':'tea'}] | tea"
      })
  void aValueBecomesItsBytes(String json, String expected) {
    assertThat(parse(json, UTF_8).get(0).value())
        .isEqualTo(expected.replace('\'', '"').getBytes(UTF_8));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'a':'1','b':null,'a':2}",
        "['a','1','b',null,'a','2']",
        "[{'name':'a','value':'1'},{'name':'b'},{'name':'a','value':'32','encoding':'hex'}]"
      })
  void everyFormOfHeadersKeepsOrderRepeatsAndNulls(String headers) {
    assertThat(headersOf(parse("{'headers':" + headers + "}", UTF_8).get(0)))
        .containsExactly("a=1", "b=null", "a=2");
  }

  @Test
  void kcatsRawBytesAreKept() {
    RecordLine line =
        parse(
                "{'topic':'a','partition':2,'offset':7,'tstype':'create','ts':5,'broker':1,'headers':['Ã©','Ã©'],'key':null,'payload':'\\u0000ÿÃ©'}",
                ISO_8859_1)
            .get(0);

    assertThat(line.value()).containsExactly(0, 0xff, 0xc3, 0xa9);
    assertThat(line.key()).isNull();
    assertThat(headersOf(line)).containsExactly("é=é");
    assertThat(line.partition()).isEqualTo(2);
    assertThat(line.timestamp()).isEqualTo(5);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ISO-8859-1", "UTF-16"})
  void textInAnotherCharsetIsRejected(String charset) {
    assertThatThrownBy(() -> parse("{'value':'é'}", Charset.forName(charset)))
        .hasMessageContaining("not UTF-8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{'vaule':1} | no field 'vaule'",
        "{'key':1,'key':2} | 'key' is given twice",
        "{'value':1,'payload':2} | mean the same",
        "{'partition':-1} | whole number from 0",
        "{'partition':1.5} | not '1.5'",
        "{'timestamp':1e999999999} | whole number",
        "{'timestamp':'2024-01-01'} | milliseconds since 1970",
        "{'topic':['a']} | plain value",
        "{'headers':'a'} | an object or a list",
        "{'headers':['a']} | no value after it",
        "{'headers':[{'value':'a'}]} | name is missing",
        "{'value':'\\ud800'} | no whole character",
        "{'value':12,'encoding':'hex'} | has to be a string",
        "{'value':'!','encoding':'base64'} | not Base64",
        "{'encoding':'avro'} | one of text, base64, hex",
        "{'value':1}, | not a JSON object",
        "[{'value':[1 | not a JSON object"
      })
  void aBadRecordGetsItsCause(String json, String cause) {
    assertThatThrownBy(() -> parse(json, UTF_8))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1700", "'1700'", "1700.0", "1.7e3"})
  void aWholeNumberMayBeQuotedOrHaveAPoint(String number) {
    assertThat(parse("{'timestamp':" + number + "}", UTF_8).get(0).timestamp()).isEqualTo(1700);
  }

  @Test
  void nestingHasALimit() {
    assertThat(parse("{'value':" + "[".repeat(199) + "]".repeat(199) + "}", UTF_8)).hasSize(1);
    assertThatThrownBy(() -> parse("{'value':" + "[".repeat(200) + "]".repeat(200) + "}", UTF_8))
        .hasMessageContaining("more than 200 levels");
  }
}
