package dev.odradek.server.desk;

/**
 * Something that only one broker can answer. It is a record, as is its answer, and both travel as
 * JSON.
 */
public sealed interface Question<A extends Record>
    permits AskVitals,
        AskLogs,
        AskOffsetsAt,
        AskRecords,
        AskToAppend,
        AskGroupIds,
        AskGroups,
        AskToCommit,
        AskClients,
        AskRefusals {
  /** Throws {@link Problem}. */
  A answer(Desk desk, Guest guest);
}
