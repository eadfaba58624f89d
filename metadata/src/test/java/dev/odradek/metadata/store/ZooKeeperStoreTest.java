package dev.odradek.metadata.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.odradek.metadata.store.Write.Create;
import dev.odradek.metadata.store.Write.Update;
import dev.odradek.metadata.zookeeper.Ensemble;
import dev.odradek.metadata.zookeeper.TestZooKeeper;
import dev.odradek.metadata.zookeeper.ZooKeeperStore;
import dev.odradek.platform.ManualClock;
import dev.odradek.platform.Proxy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZooKeeperStoreTest extends MetadataStoreContract {
  private final List<MetadataStore> sessions = new ArrayList<>();
  private TestZooKeeper zookeeper;
  private Proxy proxy;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    zookeeper = new TestZooKeeper(folder);
    proxy = new Proxy(0, zookeeper.port());
  }

  @AfterEach
  void stop() throws IOException {
    sessions.forEach(MetadataStore::close);
    proxy.close();
    zookeeper.close();
  }

  private MetadataStore connect(String address) {
    sessions.add(
        ZooKeeperStore.connect(Ensemble.parse(address, 30_000, 30_000), new ManualClock()));
    return sessions.get(sessions.size() - 1);
  }

  @Override
  MetadataStore newSession() {
    return connect(zookeeper.address() + "/some/chroot");
  }

  private MetadataStore throughProxy() {
    return connect("127.0.0.1:" + proxy.port() + "/some/chroot");
  }

  @Test
  void aChrootIsMadeByTheFirstWriteAndNotBefore() {
    MetadataStore root = connect(zookeeper.address());
    MetadataStore store = newSession();
    assertThat(store.read("/a")).isNull();
    assertThat(root.read("/some")).isNull();

    write(store, new Create("/a", "x"));

    assertThat(root.read("/some/chroot/a")).isEqualTo(new Node("x", 0));
  }

  @Test
  void aWriteWhoseReplyIsLostIsRecognizedAndMadeOnce() {
    MetadataStore store = throughProxy();
    write(store, new Create("/a", ""));

    proxy.loseReplyTo("landed");
    assertThat(write(store, new Update("/a", "landed", Write.ANY_VERSION), new Create("/b", "")))
        .isTrue();
    proxy.loseReplyTo("refused");
    assertThat(write(store, new Update("/a", "refused", 0))).isFalse();

    assertThat(proxy.lostReplies()).isEqualTo(2);
    assertThat(store.read("/a")).isEqualTo(new Node("landed", 1));
  }

  @Test
  void afterAReconnectEverythingMayHaveChangedAndTheWatchGoesOn() throws IOException {
    MetadataStore store = throughProxy();
    Set<String> noticed = ConcurrentHashMap.newKeySet();
    store.watch(noticed::add);
    proxy.close();
    assertThatThrownBy(store::sync).isInstanceOf(StoreException.class);

    await().until(() -> noticed.remove(MetadataStore.EVERYTHING)); // So that the outage is seen.

    proxy.reopen();
    await().ignoreExceptions().untilAsserted(store::sync);
    assertThat(noticed).contains(MetadataStore.EVERYTHING);
    write(newSession(), new Create("/a", ""));
    store.sync();

    assertThat(noticed).contains("/a");
  }

  @Test
  void anExpiredSessionIsReplacedAndWatchesAgain() {
    MetadataStore store = newSession();
    write(store, new Create("/alive", "", true));
    long first = store.sessionId();
    Set<String> noticed = ConcurrentHashMap.newKeySet();
    store.watch(noticed::add);

    zookeeper.expireAllSessions();
    await().until(() -> noticed.contains(MetadataStore.EVERYTHING));
    await().ignoreException(StoreException.class).until(() -> store.read("/alive") == null);
    store.sync();
    write(newSession(), new Create("/a", ""));

    await().until(() -> noticed.contains("/a"));
    assertThat(store.sessionId()).isNotEqualTo(first);
  }

  @Test
  void aWriteThatZooKeeperWouldHangUpOnIsRefusedWithItsReason() {
    MetadataStore store = newSession();

    assertThatThrownBy(() -> write(store, new Create("/a", "x".repeat(1 << 20))))
        .hasMessageContaining("1 MB");
    assertThat(write(store, new Create("/a", "x".repeat(990_000)))).isTrue();
  }
}
