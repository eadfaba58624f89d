"""Drives confluent-kafka for OtherLanguagesTest: VERB ADDRESS TOPIC [CODEC | GROUP COUNT]"""
import sys

from confluent_kafka import Consumer, KafkaException, Producer
from confluent_kafka.admin import AdminClient, NewTopic


def check(error, _record=None):
    if error:
        raise KafkaException(error)


def create(address, topic):
    admin = AdminClient({"bootstrap.servers": address})
    admin.create_topics([NewTopic(topic, 1, 1)])[topic].result()


def produce(address, topic, codec):
    producer = Producer({"bootstrap.servers": address, "compression.type": codec, "enable.idempotence": True})
    for line in sys.stdin.buffer.read().splitlines():
        key, value = line.split(b"=", 1)
        producer.produce(topic, value, key, on_delivery=check)
    producer.flush()


def consume(address, topic, group, count):
    consumer = Consumer(
        {"bootstrap.servers": address, "group.id": group, "auto.offset.reset": "earliest", "enable.auto.commit": False}
    )
    consumer.subscribe([topic])
    for record in consumer.consume(int(count), 60):
        check(record.error())
        print(b"=".join(part for part in (record.key(), record.value()) if part is not None).decode())
    consumer.commit(asynchronous=False)
    consumer.close()


{"create": create, "produce": produce, "consume": consume}[sys.argv[1]](*sys.argv[2:])
