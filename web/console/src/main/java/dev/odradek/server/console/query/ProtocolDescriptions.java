package dev.odradek.server.console.query;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.server.http.HttpApiException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Describes Kafka's APIs and error codes in plain words, for users who do not know the protocol.
 */
public final class ProtocolDescriptions {
  private ProtocolDescriptions() {}

  static String describe(ApiKey api) {
    return switch (api) {
      case PRODUCE -> "Write records";
      case FETCH, SHARE_FETCH -> "Read records";
      case LIST_OFFSETS -> "Look up an offset";
      case METADATA -> "Ask for brokers and topics";
      case API_VERSIONS -> "Ask what the broker speaks";
      case FIND_COORDINATOR -> "Find its coordinator";
      case JOIN_GROUP -> "Join";
      case SYNC_GROUP -> "Get its assignment";
      case SHARE_ACKNOWLEDGE -> "Acknowledge records";
      case HEARTBEAT, CONSUMER_GROUP_HEARTBEAT, SHARE_GROUP_HEARTBEAT, STREAMS_GROUP_HEARTBEAT ->
          "Send a heartbeat";
      case LEAVE_GROUP -> "Leave";
      case OFFSET_COMMIT -> "Commit offsets";
      case OFFSET_FETCH -> "Read committed offsets";
      case OFFSET_DELETE -> "Delete committed offsets";
      case OFFSET_FOR_LEADER_EPOCH -> "Check its position after a change of leader";
      case INIT_PRODUCER_ID -> "Get a producer id";
      case ADD_PARTITIONS_TO_TXN, ADD_OFFSETS_TO_TXN -> "Add to its transaction";
      case TXN_OFFSET_COMMIT -> "Commit offsets in its transaction";
      case END_TXN -> "End its transaction";
      case SASL_HANDSHAKE -> "Choose a way to log in";
      case SASL_AUTHENTICATE -> "Log in";
      case CONSUMER_GROUP_DESCRIBE, SHARE_GROUP_DESCRIBE, STREAMS_GROUP_DESCRIBE ->
          "Describe groups";
      case INCREMENTAL_ALTER_CONFIGS -> "Alter configs";
      default -> sentence(api.name());
    };
  }

  static String explain(ErrorCode error) {
    return switch (error) {
      case UNKNOWN_TOPIC_OR_PARTITION, UNKNOWN_TOPIC_ID ->
          "There is no such topic or partition. Create it, or check the name.";
      case INVALID_TOPIC_EXCEPTION ->
          "The topic's name is not legal, or the topic is only for brokers to write to.";
      case OFFSET_OUT_OF_RANGE ->
          "The offset lies before the partition's start or past its end. Retention may have deleted it.";
      case NOT_LEADER_OR_FOLLOWER, FENCED_LEADER_EPOCH, UNKNOWN_LEADER_EPOCH ->
          "The partition's leader has changed. Clients find the new one by themselves.";
      case LEADER_NOT_AVAILABLE, OFFSET_NOT_AVAILABLE ->
          "The partition has no leader that is ready. If that lasts, start its brokers.";
      case MESSAGE_TOO_LARGE, RECORD_LIST_TOO_LARGE ->
          "The batch is too large. Send less at once, or raise the topic's max.message.bytes.";
      case CORRUPT_MESSAGE, INVALID_RECORD ->
          "A record is malformed or, in a compacted topic, has no key.";
      case INVALID_TIMESTAMP ->
          "A record's time is too far from the broker's. Check the producer's clock.";
      case NOT_ENOUGH_REPLICAS, NOT_ENOUGH_REPLICAS_AFTER_APPEND ->
          "Fewer replicas are in sync than min.insync.replicas asks for. Start the missing brokers.";
      case REQUEST_TIMED_OUT ->
          "The replicas did not confirm in time. The write may still have been made.";
      case KAFKA_STORAGE_ERROR -> "The broker cannot use its disk. Its log says why.";
      case TOPIC_AUTHORIZATION_FAILED,
          GROUP_AUTHORIZATION_FAILED,
          CLUSTER_AUTHORIZATION_FAILED,
          TRANSACTIONAL_ID_AUTHORIZATION_FAILED ->
          "No ACL lets this user do that. The broker's log names the one that is missing.";
      case SASL_AUTHENTICATION_FAILED -> "The user or the password is wrong.";
      case UNSUPPORTED_SASL_MECHANISM -> "The listener does not offer the client's sasl.mechanism.";
      case NOT_COORDINATOR, COORDINATOR_NOT_AVAILABLE, COORDINATOR_LOAD_IN_PROGRESS ->
          "The coordinator is moving or starting. Clients try again by themselves.";
      case MEMBER_ID_REQUIRED ->
          "A new member is given its id, and joins again. That is how it should be.";
      case REBALANCE_IN_PROGRESS ->
          "The group is dealing out its partitions again, and the member has to join anew.";
      case UNKNOWN_MEMBER_ID, ILLEGAL_GENERATION, FENCED_MEMBER_EPOCH, STALE_MEMBER_EPOCH ->
          "The group has moved on without this member. If that keeps happening, it polls too seldom for max.poll.interval.ms.";
      case FENCED_INSTANCE_ID, UNRELEASED_INSTANCE_ID ->
          "Another member has the same group.instance.id.";
      case INCONSISTENT_GROUP_PROTOCOL ->
          "The member shares no partition.assignment.strategy with the others in its group.";
      case INVALID_SESSION_TIMEOUT ->
          "Its session.timeout.ms lies outside the broker's group.min.session.timeout.ms and group.max.session.timeout.ms.";
      case GROUP_ID_NOT_FOUND -> "There is no such group, or it is of another type.";
      case NON_EMPTY_GROUP, GROUP_SUBSCRIBED_TO_TOPIC ->
          "The group still has members. Stop them first.";
      case UNSTABLE_OFFSET_COMMIT ->
          "An open transaction may yet change the offsets. Clients try again by themselves.";
      case OUT_OF_ORDER_SEQUENCE_NUMBER, UNKNOWN_PRODUCER_ID ->
          "An earlier batch of this producer is missing, or the partition has forgotten the producer.";
      case PRODUCER_FENCED, INVALID_PRODUCER_EPOCH ->
          "Another producer has taken its transactional.id, or its transaction has timed out.";
      case CONCURRENT_TRANSACTIONS ->
          "Its last transaction is still ending. Clients try again by themselves.";
      case INVALID_TRANSACTION_TIMEOUT ->
          "Its transaction.timeout.ms is above the broker's transaction.max.timeout.ms.";
      case INVALID_RECORD_STATE ->
          "The member does not hold the record. If its lock ran out, acknowledge sooner, renew it, or raise the group's share.record.lock.duration.ms.";
      case SHARE_SESSION_LIMIT_REACHED ->
          "The broker has no room for another share consumer. Raise group.share.max.share.sessions.";
      case FETCH_SESSION_ID_NOT_FOUND,
          INVALID_FETCH_SESSION_EPOCH,
          SHARE_SESSION_NOT_FOUND,
          INVALID_SHARE_SESSION_EPOCH ->
          "The broker has forgotten what it was reading. Clients say it again by themselves.";
      case UNSUPPORTED_VERSION ->
          "The request's version does not allow that. Clients often ask again in another.";
      default -> sentence(error.name()) + ".";
    };
  }

  private static String sentence(String constant) {
    return constant.charAt(0) + constant.substring(1).toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  /** Throws {@link HttpApiException} for any error, with an explanation if there is no message. */
  public static void throwIfError(ErrorCode error, @Nullable String message) {
    if (error != NONE) {
      throw new HttpApiException(
          error, message == null || message.isEmpty() ? explain(error) : message);
    }
  }
}
