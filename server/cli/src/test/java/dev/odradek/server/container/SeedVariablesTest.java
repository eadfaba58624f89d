package dev.odradek.server.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.platform.StartupException;
import dev.odradek.server.seed.StartupData;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SeedVariablesTest {
  @Test
  void semicolonsAndLineBreaksSeparateTheEntries() {
    StartupData data =
        SeedVariables.read(
            Map.of(
                "ODRADEK_TOPICS", "a:3:cleanup.policy=compact,delete; b\r\nc:2\n",
                "ODRADEK_SEEDS", "/my seeds; /more.jsonl",
                "CREATE_TOPICS", "d:1:1"));

    assertThat(data.topics())
        .extracting(topic -> topic.spec().name())
        .containsExactly("a", "b", "c", "d");
    assertThat(data.seeds()).containsExactly(Path.of("/my seeds"), Path.of("/more.jsonl"));
  }

  @Test
  void aBadDeclarationStopsTheStartAndNamesItsVariable() {
    assertThatThrownBy(() -> SeedVariables.read(Map.of("ODRADEK_TOPICS", "a:1,b:1")))
        .isInstanceOf(StartupException.class)
        .hasMessageContainingAll("ODRADEK_TOPICS", "Semicolons");
  }
}
