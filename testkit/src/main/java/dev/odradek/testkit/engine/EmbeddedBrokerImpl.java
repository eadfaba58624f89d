package dev.odradek.testkit.engine;

import dev.odradek.server.lab.TestBroker;
import dev.odradek.testkit.EmbeddedBroker;

/** Implements {@link EmbeddedBroker} on a {@link TestBroker}. */
record EmbeddedBrokerImpl(TestBroker broker) implements EmbeddedBroker {
  @Override
  public int id() {
    return broker.id();
  }

  @Override
  public String address() {
    return broker.address();
  }

  @Override
  public boolean isRunning() {
    return broker.isRunning();
  }

  @Override
  public void kill() {
    broker.kill(false);
  }

  @Override
  public void killAndLoseUnsynced() {
    broker.kill(true);
  }

  @Override
  public void stop() {
    broker.stop();
  }

  @Override
  public void restart() {
    broker.restart();
  }

  @Override
  public void pause() {
    broker.pause();
  }

  @Override
  public void stall() {
    broker.stall();
  }

  @Override
  public void resume() {
    broker.resume();
  }

  @Override
  public void fillDisk() {
    broker.setDiskFull(true);
  }

  @Override
  public void freeDisk() {
    broker.setDiskFull(false);
  }

  @Override
  public String toString() {
    return broker.toString();
  }
}
