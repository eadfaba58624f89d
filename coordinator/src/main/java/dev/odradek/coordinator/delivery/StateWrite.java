package dev.odradek.coordinator.delivery;

import java.util.List;

/**
 * A change that has to be stored. Changes may be stored in any order, and more than once.
 *
 * @param id tells the window which records were waiting for it
 */
public record StateWrite(long id, long startOffset, List<StateBatch> batches) {}
