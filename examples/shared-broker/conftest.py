import os
from collections.abc import Iterator
from urllib.request import Request, urlopen

import pytest
from confluent_kafka import Consumer, Producer

BROKERS = os.environ.get("KAFKA_BOOTSTRAP_SERVERS", "localhost:9092")
ODRADEK = os.environ.get("ODRADEK_URL", "http://localhost:8092")


@pytest.fixture(autouse=True)
def reset() -> None:
    urlopen(Request(f"{ODRADEK}/api/v1/test/reset", method="POST")).close()


@pytest.fixture(scope="session")
def producer() -> Producer:
    return Producer({"bootstrap.servers": BROKERS})


@pytest.fixture
def consumer() -> Iterator[Consumer]:
    consumer = Consumer(
        {"bootstrap.servers": BROKERS, "group.id": "billing", "auto.offset.reset": "earliest"}
    )
    consumer.subscribe(["orders"])
    yield consumer
    consumer.close()
