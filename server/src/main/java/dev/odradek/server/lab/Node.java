package dev.odradek.server.lab;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.replica.Partition;
import dev.odradek.server.lab.fault.BreakableDisk;
import dev.odradek.server.lab.fault.PortKeeper;
import dev.odradek.server.settings.BrokerSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One of a lab's brokers, through all its lives. A call that does not fit its state is an {@link
 * IllegalStateException}, and one that does returns once the others have reacted.
 */
public final class Node {
  private final int id;
  private final Site site;
  private final Nodes all;
  private final BreakableDisk disk;
  private final PortKeeper idlePorts = new PortKeeper();
  private final Set<Node> cutOff = ConcurrentHashMap.newKeySet();
  private volatile List<Endpoint> bound = List.of();
  private volatile List<Endpoint> published = List.of();
  private volatile @Nullable Life life;
  private volatile boolean isStalled;

  Node(int id, Site site, Nodes all) {
    this.id = id;
    this.site = site;
    this.all = all;
    disk = new BreakableDisk(site.isDurable);
  }

  public int id() {
    return id;
  }

  public String address() {
    return published.get(0).address();
  }

  public boolean isRunning() {
    return life != null;
  }

  /** Null while it is down or paused. */
  @Nullable Life awake() {
    Life now = life;
    return now == null || now.grip.isPaused() ? null : now;
  }

  Life running() {
    Life now = life;
    if (now == null) {
      throw new IllegalStateException("Broker " + id + " is not running. Restart it first.");
    }
    return now;
  }

  void join() {
    BrokerSettings settings = bound.isEmpty() ? site.settingsOf(id) : site.settingsOf(id, bound);
    idlePorts.close();
    var next = new Life(site, settings, disk, this::reaches);
    List<Endpoint> got = next.broker.endpoints();
    bound = got;
    published =
        IntStream.range(0, got.size())
            .mapToObj(i -> settings.listeners().get(i).published(got.get(i).port()))
            .toList();
    life = next;
    next.broker.whenFailed().thenAccept(reason -> all.noteFault(reason, () -> killIfStill(next)));
  }

  private void killIfStill(Life failed) {
    if (failed.equals(life)) {
      end(Life::kill);
    }
  }

  void serve() {
    try {
      running().broker.serve();
      // Now, so that a disk that is filled refuses a producer's records, and not its start.
      running().insides.producerIds().whenStocked().join();
    } catch (RuntimeException e) {
      life = null;
      throw e;
    }
  }

  /** Null unless it has a replica, and nothing keeps it from copying from the leader. */
  @Nullable Partition following(Node leader, TopicPartition name) {
    Life now = awake();
    return now == null || isStalled || cutOff.contains(leader)
        ? null
        : now.insides.replicas().find(name);
  }

  private boolean reaches(int port, ApiKey api) {
    return !(isStalled && (api == ApiKey.FETCH || api == ApiKey.LIST_OFFSETS))
        && cutOff.stream()
            .flatMap(other -> other.published.stream())
            .noneMatch(each -> each.port() == port);
  }

  public void kill(boolean losesUnsynced) {
    all.change(
        () -> {
          end(Life::kill);
          if (losesUnsynced) {
            try {
              disk.loseUnsyncedRecords();
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          }
        });
  }

  public void stop() {
    all.change(
        () -> {
          running().resume();
          running().broker.handOver();
          end(Life::close);
        });
  }

  private void end(Consumer<Life> ending) {
    Life last = running();
    life = null;
    ending.accept(last);
    isStalled = false;
    bound.forEach(each -> idlePorts.keep(each.port()));
  }

  public void restart() {
    all.change(
        () -> {
          if (isRunning()) {
            stop();
          }
          join();
          serve();
        });
  }

  public void pause() {
    all.change(
        () -> {
          if (!running().grip.isPaused()) {
            running().pause();
          }
        });
  }

  /** It copies nothing from leaders, and does all else. */
  public void stall() {
    all.change(
        () -> {
          running();
          isStalled = true;
        });
  }

  /** Ends a pause and a stall. */
  public void resume() {
    all.change(
        () -> {
          isStalled = false;
          running().resume();
        });
  }

  public void setDiskFull(boolean isFull) {
    all.change(() -> disk.setFull(isFull));
  }

  /** In both directions. It lasts through restarts. */
  public void setLinkCut(Node other, boolean isCut) {
    if (other.id == id) {
      throw new IllegalArgumentException(
          "Broker " + id + " has no link to itself. Name two brokers.");
    }
    all.change(
        () -> {
          setCutOff(other, isCut);
          other.setCutOff(this, isCut);
        });
  }

  private void setCutOff(Node other, boolean isCut) {
    if (isCut) {
      cutOff.add(other);
    } else if (cutOff.remove(other) && isRunning()) {
      running().grip.review();
    }
  }

  void close() {
    disk.setFull(false);
    if (isRunning()) {
      end(site.isDurable ? Life::close : Life::kill);
    }
    idlePorts.close();
  }

  @Override
  public String toString() {
    return "broker %d at %s: %s%s%s"
        .formatted(
            id,
            address(),
            !isRunning() ? "down" : awake() == null ? "paused" : isStalled ? "stalled" : "running",
            disk.isFull() ? ", disk full" : "",
            cutOff.isEmpty()
                ? ""
                : ", cut off from " + cutOff.stream().map(Node::id).sorted().toList());
  }
}
