package dev.odradek.coordinator.streams;

/** The work of one subtopology on one partition of each of its source topics. */
record Task(String subtopologyId, int partition) implements Comparable<Task> {
  @Override
  public int compareTo(Task other) {
    int order = subtopologyId.compareTo(other.subtopologyId);
    return order != 0 ? order : Integer.compare(partition, other.partition);
  }

  TaskCopy active() {
    return new TaskCopy(this, true);
  }

  TaskCopy standby() {
    return new TaskCopy(this, false);
  }
}
