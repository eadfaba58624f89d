package dev.odradek.metadata.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.odradek.metadata.store.Write.Check;
import dev.odradek.metadata.store.Write.Create;
import dev.odradek.metadata.store.Write.Delete;
import dev.odradek.metadata.store.Write.Update;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What every store must do, for the code above it to be right. */
abstract class MetadataStoreContract {
  abstract MetadataStore newSession();

  static boolean write(MetadataStore store, Write... writes) {
    return store.write(List.of(writes));
  }

  @Test
  void aNodesVersionCountsItsUpdatesAndRestartsWithTheNode() {
    MetadataStore store = newSession();
    write(store, new Create("/a", "first"), new Update("/a", "sécond\n\"", 0));
    assertThat(store.read("/a")).isEqualTo(new Node("sécond\n\"", 1));

    write(store, new Delete("/a", 1), new Create("/a", "again"));

    assertThat(store.read("/a")).isEqualTo(new Node("again", 0));
  }

  @Test
  void oneFailedConditionUndoesTheWholeWrite() {
    MetadataStore store = newSession();
    write(store, new Create("/a", ""), new Create("/a/b", ""));

    for (Write doomed :
        List.of(
            new Create("/a", ""),
            new Create("/no/parent", ""),
            new Update("/a", "", 5),
            new Update("/absent", "", Write.ANY_VERSION),
            new Delete("/a", 0),
            new Check("/a", 1))) {
      assertThat(write(store, new Create("/c", ""), new Update("/a/b", "changed", 0), doomed))
          .as("%s", doomed)
          .isFalse();
      assertThat(store.read(List.of("/c", "/a/b"))).isEqualTo(Map.of("/a/b", new Node("", 0)));
    }
  }

  @Test
  void childrenAreOnlyTheNextLevel() {
    MetadataStore store = newSession();
    Stream.of("/a", "/a/x", "/a/x/deep", "/a/x-1", "/a.b", "/a0")
        .forEach(path -> write(store, new Create(path, "")));

    assertThat(store.children("/a")).containsExactlyInAnyOrder("x", "x-1");
    assertThat(store.children("/absent")).isEmpty();
  }

  @Test
  void anEphemeralNodeEndsWithItsSessionAndOthersAreTold() {
    MetadataStore owner = newSession();
    MetadataStore other = newSession();
    write(owner, new Create("/alive", "", true));
    Set<String> noticed = ConcurrentHashMap.newKeySet();
    other.watch(noticed::add);

    owner.close();

    await().until(() -> noticed.contains("/alive"));
    assertThat(other.read("/alive")).isNull();
  }
}
