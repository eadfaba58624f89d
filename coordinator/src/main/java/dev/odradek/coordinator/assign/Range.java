package dev.odradek.coordinator.assign;

import dev.odradek.coordinator.assign.Assignor.Offer;
import java.util.List;
import java.util.Set;

/** Cuts each topic into runs, so that topics of one size can be joined partition by partition. */
final class Range implements Assignor {
  @Override
  public List<Set<PartitionId>> assign(List<Offer> offers, List<Set<PartitionId>> before) {
    List<Set<PartitionId>> after = Assignor.nothingFor(before.size());
    for (Offer offer : offers) {
      int takersLeft = offer.subscribers().size();
      int next = 0;
      for (int member : offer.subscribers()) {
        int end = next + (offer.partitions() - next + takersLeft - 1) / takersLeft;
        while (next < end) {
          after.get(member).add(new PartitionId(offer.topicId(), next++));
        }
        takersLeft--;
      }
    }
    return after;
  }
}
