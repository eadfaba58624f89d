import pytest
from confluent_kafka import Consumer, Producer


@pytest.mark.parametrize("order", [b"juice", b"milk", b"water"])
def test_each_test_sees_the_seed_and_only_its_own_order(
    producer: Producer, consumer: Consumer, order: bytes
) -> None:
    producer.produce("orders", key="alice", value=order)
    assert producer.flush(30) == 0

    records = [consumer.poll(30) for _ in range(3)]

    assert {record.value() for record in records} == {b"tea", b"coffee", order}
