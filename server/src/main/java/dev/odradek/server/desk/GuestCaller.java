package dev.odradek.server.desk;

import dev.odradek.server.access.Rights;
import dev.odradek.server.api.Caller;
import dev.odradek.server.api.Peer;
import dev.odradek.server.security.Login;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.Executor;

/** A guest, as the handlers of Kafka's requests see it. It has no connection, and no quota. */
record GuestCaller(Desk desk, Guest guest, int version) implements Caller {
  @Override
  public String clientId() {
    return "odradek-console";
  }

  @Override
  public Peer peer() {
    return new Peer(
        desk.settings().interBrokerListener(),
        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
        new InetSocketAddress(guest.host(), 0));
  }

  @Override
  public Login login() {
    throw new IllegalStateException("A guest has logged in over HTTP");
  }

  @Override
  public Rights rights() {
    return desk.rightsOf(guest);
  }

  @Override
  public int fetchAllowanceBytes() {
    return Integer.MAX_VALUE;
  }

  @Override
  public Executor loop() {
    return desk.threads();
  }

  @Override
  public void waiveQuotas() {}

  @Override
  public void finishAppending() {}

  @Override
  public void onImpatience(Runnable answerNow) {}

  @Override
  public void sendNoResponse() {}

  @Override
  public void hangUp(String reason) {}
}
