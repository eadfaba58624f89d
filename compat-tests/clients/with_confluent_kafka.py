"""Drives confluent-kafka for OtherLanguagesTest: PROTOCOL VERB ADDRESS TOPIC [CODEC | GROUP COUNT [TARGET]]"""
import os
import sys

from confluent_kafka import Consumer, KafkaException, Producer
from confluent_kafka.admin import AdminClient, NewTopic


def check(error, _record=None):
    if error:
        raise KafkaException(error)


def reach(address):
    if "CA_FILE" not in os.environ:
        return {"bootstrap.servers": address}
    return {
        "bootstrap.servers": address,
        "security.protocol": "SASL_SSL",
        "ssl.ca.location": os.environ["CA_FILE"],
        "sasl.mechanism": "SCRAM-SHA-512",
        "sasl.username": os.environ["LOGIN_USER"],
        "sasl.password": os.environ["LOGIN_PASSWORD"],
    }


def create(address, topic):
    admin = AdminClient(reach(address))
    admin.create_topics([NewTopic(topic, 1, 1)])[topic].result()


def produce(address, topic, codec):
    producer = Producer({**reach(address), "compression.type": codec, "enable.idempotence": True})
    for line in sys.stdin.buffer.read().splitlines():
        key, value = line.split(b"=", 1)
        producer.produce(topic, value, key, on_delivery=check)
    producer.flush()


def pause(address, topic):
    producer = Producer({**reach(address), "enable.idempotence": True})
    for key in ("a", "b"):
        producer.produce(topic, "1", key, on_delivery=check)
        producer.flush()
        print("delivered", flush=True)
        sys.stdin.read()


def subscribe(address, topic, group):
    consumer = Consumer(
        {
            **reach(address),
            "group.id": group,
            "group.protocol": sys.argv[1],
            "auto.offset.reset": "earliest",
            "enable.auto.commit": False,
        }
    )
    consumer.subscribe([topic])
    return consumer


def relay(address, topic, group, count, target):
    consumer = subscribe(address, topic, group)
    records = consumer.consume(int(count), 60)
    producer = Producer({**reach(address), "transactional.id": group, "log_level": 3})
    producer.init_transactions(60)
    for end in (producer.abort_transaction, producer.commit_transaction):
        producer.begin_transaction()
        for record in records:
            producer.produce(target, record.value(), record.key(), on_delivery=check)
        producer.send_offsets_to_transaction(consumer.position(consumer.assignment()), consumer.consumer_group_metadata())
        producer.flush()
        end(60)
    consumer.close()


def consume(address, topic, group, count):
    consumer = subscribe(address, topic, group)
    for record in consumer.consume(int(count), 60):
        check(record.error())
        print(b"=".join(part for part in (record.key(), record.value()) if part is not None).decode())
    consumer.commit(asynchronous=False)
    consumer.close()


{"create": create, "produce": produce, "pause": pause, "consume": consume, "relay": relay}[sys.argv[2]](*sys.argv[3:])
