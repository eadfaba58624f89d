package dev.odradek.testkit.engine;

import dev.odradek.server.lab.Node;
import dev.odradek.testkit.EmbeddedBroker;

record LabBroker(Node node) implements EmbeddedBroker {
  @Override
  public int id() {
    return node.id();
  }

  @Override
  public String address() {
    return node.address();
  }

  @Override
  public boolean isRunning() {
    return node.isRunning();
  }

  @Override
  public void kill() {
    node.kill(false);
  }

  @Override
  public void killAndLoseUnsynced() {
    node.kill(true);
  }

  @Override
  public void stop() {
    node.stop();
  }

  @Override
  public void restart() {
    node.restart();
  }

  @Override
  public void pause() {
    node.pause();
  }

  @Override
  public void stall() {
    node.stall();
  }

  @Override
  public void resume() {
    node.resume();
  }

  @Override
  public void fillDisk() {
    node.setDiskFull(true);
  }

  @Override
  public void freeDisk() {
    node.setDiskFull(false);
  }

  @Override
  public String toString() {
    return node.toString();
  }
}
