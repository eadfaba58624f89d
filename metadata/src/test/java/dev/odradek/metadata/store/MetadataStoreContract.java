package dev.odradek.metadata.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.odradek.metadata.store.ZNodeOp.Check;
import dev.odradek.metadata.store.ZNodeOp.Create;
import dev.odradek.metadata.store.ZNodeOp.Delete;
import dev.odradek.metadata.store.ZNodeOp.Update;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The tests that every implementation of {@link MetadataStore} has to pass. */
abstract class MetadataStoreContract {
  abstract MetadataStore newSession();

  static boolean write(MetadataStore store, ZNodeOp... writes) {
    return store.write(List.of(writes));
  }

  @Test
  void aZNodesVersionCountsItsUpdatesAndRestartsWhenItIsRecreated() {
    MetadataStore store = newSession();
    write(store, new Create("/a", "first"), new Update("/a", "sécond\n\"", 0));
    assertThat(store.read("/a")).isEqualTo(new ZNode("sécond\n\"", 1));

    write(store, new Delete("/a", 1), new Create("/a", "again"));

    assertThat(store.read("/a")).isEqualTo(new ZNode("again", 0));
  }

  @Test
  void oneFailedConditionUndoesTheWholeWrite() {
    MetadataStore store = newSession();
    write(store, new Create("/a", ""), new Create("/a/b", ""));

    for (ZNodeOp failing :
        List.of(
            new Create("/a", ""),
            new Create("/no/parent", ""),
            new Update("/a", "", 5),
            new Update("/absent", "", ZNodeOp.ANY_VERSION),
            new Delete("/a", 0),
            new Check("/a", 1))) {
      assertThat(write(store, new Create("/c", ""), new Update("/a/b", "changed", 0), failing))
          .as("%s", failing)
          .isFalse();
      assertThat(store.read(List.of("/c", "/a/b"))).isEqualTo(Map.of("/a/b", new ZNode("", 0)));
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
  void anEphemeralZNodeEndsWithItsSessionAndOthersAreNotified() {
    MetadataStore owner = newSession();
    MetadataStore other = newSession();
    write(owner, new Create("/alive", "", true));
    Set<String> notified = ConcurrentHashMap.newKeySet();
    other.watch(notified::add);

    owner.close();

    await().until(() -> notified.contains("/alive"));
    assertThat(other.read("/alive")).isNull();
  }
}
