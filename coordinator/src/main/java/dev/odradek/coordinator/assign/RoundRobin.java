package dev.odradek.coordinator.assign;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.coordinator.assign.Assignor.Offer;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Deals all partitions out like cards, passing over a member that does not read the topic. */
final class RoundRobin implements Assignor {
  @Override
  public List<Set<PartitionId>> assign(List<Offer> offers, List<Set<PartitionId>> before) {
    List<Set<PartitionId>> after = Assignor.nothingFor(before.size());
    int member = -1;
    for (Offer offer : offers) {
      var subscribers = new TreeSet<>(offer.subscribers());
      for (int index = 0; index < offer.partitions(); index++) {
        member = requireNonNullElse(subscribers.higher(member), subscribers.first());
        after.get(member).add(new PartitionId(offer.topicId(), index));
      }
    }
    return after;
  }
}
