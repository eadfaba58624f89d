package dev.odradek.metadata.controller;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.cluster.Registration;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ApiVersionsRequest;
import dev.odradek.protocol.message.ApiVersionsResponse;
import dev.odradek.protocol.peer.Peers;
import dev.odradek.protocol.peer.Peers.Link;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps an idle connection to every other broker, and fences one whose process has died: it
 * answered on that connection, dropped it, and now refuses another. A lost host refuses nothing,
 * and has to wait out its session. A mistake costs the accused only its leaderships.
 */
public final class Lookout implements ClusterListener, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Lookout.class);
  private static final long FIRST_PAUSE_MS = 10;
  private static final long LONGEST_PAUSE_MS = 1000;

  private final int brokerId;
  private final String listener;
  private final Cluster cluster;
  private final Peers peers;
  private final Clock clock;
  private final Map<Integer, Post> posts = new TreeMap<>();

  /** Other brokers are reached through their listener of the given name. */
  public Lookout(int brokerId, String listener, Cluster cluster, Peers peers, Clock clock) {
    this.brokerId = brokerId;
    this.listener = listener;
    this.cluster = cluster;
    this.peers = peers;
    this.clock = clock;
  }

  @Override
  public synchronized void onChange(ClusterSnapshot snapshot) {
    for (Post post : List.copyOf(posts.values())) {
      if (!post.peer.equals(snapshot.brokers().get(post.peer.id()))) {
        post.leave();
      }
    }
    for (Registration peer : snapshot.brokers().values()) {
      if (peer.id() != brokerId && !posts.containsKey(peer.id())) {
        var post = new Post(peer, snapshot.clusterId());
        posts.put(peer.id(), post);
        post.probe();
      }
    }
  }

  @Override
  public synchronized void close() {
    List.copyOf(posts.values()).forEach(Post::leave);
  }

  /** The watch over one epoch of one broker. It is guarded by the lookout's lock. */
  private final class Post {
    private final Registration peer;
    private final String clusterId;
    private @Nullable Link link;
    private Clock.@Nullable Timer timer;
    private long pauseMs;
    private boolean hasAnswered;
    private boolean isLeft;

    Post(Registration peer, String clusterId) {
      this.peer = peer;
      this.clusterId = clusterId;
    }

    void probe() {
      Endpoint endpoint = peer.endpoint(listener);
      synchronized (Lookout.this) {
        if (endpoint == null) {
          LOG.error(
              "Broker {} has no listener {}, so nothing can be replicated from it. Give all brokers the same inter.broker.listener.name.",
              peer.id(),
              listener);
        } else if (!isLeft) {
          link = peers.connect(endpoint.host(), endpoint.port());
          var request =
              new ApiVersionsRequest()
                  .clientSoftwareName("odradek")
                  .clientSoftwareVersion("0")
                  .clusterId(clusterId)
                  .nodeId(peer.id());
          link.call(
                  ApiKey.API_VERSIONS,
                  request,
                  answer -> ((ApiVersionsResponse) answer).errorCode())
              .thenAccept(error -> onAnswer(error, endpoint));
          link.whenEnded().thenAccept(this::onEnd);
        }
      }
    }

    private void onAnswer(ErrorCode error, Endpoint endpoint) {
      synchronized (Lookout.this) {
        if (error == NONE) {
          hasAnswered = true;
          pauseMs = 0;
        } else {
          LOG.error(
              "Broker {} advertises {}, but some other broker answers there. Give it advertised.listeners that all brokers can reach.",
              peer.id(),
              endpoint);
        }
      }
    }

    private void onEnd(Peers.Ending ending) {
      synchronized (Lookout.this) {
        if (isLeft) {
          return;
        }
        if (hasAnswered && ending == Peers.Ending.REFUSED) {
          cluster.change((store, snapshot) -> fence(store));
        }
        timer = clock.schedule(pauseMs, this::probe);
        pauseMs = Math.min(Math.max(FIRST_PAUSE_MS, 2 * pauseMs), LONGEST_PAUSE_MS);
      }
    }

    private boolean fence(MetadataStore store) {
      boolean isFenced = Registrar.fence(store, peer.id(), peer.epoch());
      if (isFenced) {
        LOG.warn("Broker {} has died, and is fenced", peer.id());
      }
      return isFenced;
    }

    void leave() {
      isLeft = true;
      posts.remove(peer.id());
      if (timer != null) {
        timer.cancel();
      }
      if (link != null) {
        link.close();
      }
    }
  }
}
