package dev.odradek.replica;

import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Registration;
import java.util.List;

/**
 * What a leader wants its partition's state to be. It holds only for the joiners' present epochs.
 */
record IsrChange(Placement from, Leadership to, List<Registration> joiners) {}
