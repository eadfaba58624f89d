package dev.odradek.assurance.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.platform.StartupException;
import dev.odradek.server.seed.Seeding;
import dev.odradek.server.seed.StartupData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Fuzzes the reader of seed files, whose parser also reads the records of an HTTP request. */
record SeedFileTarget(Path dir) implements FuzzTarget {
  @Override
  public List<byte[]> seeds() {
    return Stream.of(
            "{'topic':'a','partition':1,'key':'k','value':{'a':[1.50,null]},'headers':{'h':'7'},'timestamp':1}\r\n\n",
            "[{'topic':'a','key':'00ff','keyEncoding':'hex','value':'AA==','valueEncoding':'base64'}]",
            "{'topic':'a','encoding':'hex','headers':[{'name':'h','value':'AA==','encoding':'base64'}]}",
            "{'topic':'a','offset':0,'tstype':'create','ts':1,'broker':1,'headers':['h',null],'payload':'\\u0000ÿ'}")
        .map(text -> text.replace('\'', '"').getBytes(ISO_8859_1))
        .toList();
  }

  @Override
  public void run(byte[] input) throws IOException {
    Path file = Files.write(Files.createDirectories(dir).resolve("seed.jsonl"), input);
    try {
      new Seeding(new StartupData(List.of(), List.of(file))).close();
    } catch (StartupException rejected) {
      assertThat(rejected)
          .message()
          .matches("Line \\d+ of the seed .* is bad, so nothing was written\\. .+");
    }
  }
}
