import assert from "node:assert/strict";
import { after, before, beforeEach, test } from "node:test";
import { Kafka, logLevel, Partitioners } from "kafkajs";

const brokers = (process.env.KAFKA_BOOTSTRAP_SERVERS ?? "localhost:9092").split(",");
const odradek = process.env.ODRADEK_URL ?? "http://localhost:8092";
const kafka = new Kafka({ brokers, logLevel: logLevel.WARN });
const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });

before(() => producer.connect());
after(() => producer.disconnect());

beforeEach(async () => {
  const response = await fetch(`${odradek}/api/v1/test/reset`, { method: "POST" });
  assert.ok(response.ok, await response.text());
});

for (const order of ["juice", "milk", "water"]) {
  test(`a test sees the seed and only its own ${order}`, { timeout: 30_000 }, async (t) => {
    await producer.send({ topic: "orders", messages: [{ key: "alice", value: order }] });

    assert.deepEqual(await consume(t, 3), new Set(["tea", "coffee", order]));
  });
}

async function consume(t, count) {
  // Disconnecting waits for the fetch that is under way, so the fetches are short.
  const consumer = kafka.consumer({ groupId: "billing", maxWaitTimeInMs: 100 });
  t.after(() => consumer.disconnect());
  await consumer.subscribe({ topic: "orders", fromBeginning: true });
  const values = [];
  return new Promise((resolve, reject) => {
    const eachMessage = async ({ message }) => {
      if (values.push(message.value.toString()) === count) {
        resolve(new Set(values));
      }
    };
    consumer.run({ eachMessage }).catch(reject);
  });
}
