"""Drives kafka-python for OtherLanguagesTest: VERB ADDRESS TOPIC [CODEC | GROUP COUNT]"""
import itertools
import os
import sys

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.admin import NewTopic


def reach(address):
    if "CA_FILE" not in os.environ:
        return {"bootstrap_servers": address}
    return {
        "bootstrap_servers": address,
        "security_protocol": "SASL_SSL",
        "ssl_cafile": os.environ["CA_FILE"],
        "sasl_mechanism": "SCRAM-SHA-512",
        "sasl_plain_username": os.environ["LOGIN_USER"],
        "sasl_plain_password": os.environ["LOGIN_PASSWORD"],
    }


def create(address, topic):
    KafkaAdminClient(**reach(address)).create_topics([NewTopic(topic, 1, 1)])


def produce(address, topic, codec):
    producer = KafkaProducer(**reach(address), compression_type=None if codec == "none" else codec)
    for line in sys.stdin.buffer.read().splitlines():
        key, value = line.split(b"=", 1)
        producer.send(topic, value, key).get(30)
    producer.close()


def pause(address, topic):
    producer = KafkaProducer(**reach(address), acks="all", retries=100)
    for key in (b"a", b"b"):
        producer.send(topic, b"1", key).get(30)
        print("delivered", flush=True)
        sys.stdin.read()
    producer.close()


def consume(address, topic, group, count):
    consumer = KafkaConsumer(topic, **reach(address), group_id=group, auto_offset_reset="earliest", enable_auto_commit=False)
    for record in itertools.islice(consumer, int(count)):
        print(b"=".join(part for part in (record.key, record.value) if part is not None).decode())
    consumer.commit()
    consumer.close()


{"create": create, "produce": produce, "pause": pause, "consume": consume}[sys.argv[1]](*sys.argv[2:])
