// Drives kafkajs for OtherLanguagesTest: VERB ADDRESS TOPIC [CODEC | GROUP COUNT]
const fs = require('node:fs');
const { CompressionTypes, Kafka, logLevel } = require('kafkajs');

const [verb, address, topic, ...rest] = process.argv.slice(2);
const { CA_FILE, LOGIN_USER: username, LOGIN_PASSWORD: password } = process.env;
const login = CA_FILE && {
  ssl: { ca: [fs.readFileSync(CA_FILE)] },
  sasl: { mechanism: 'scram-sha-512', username, password },
};
const kafka = new Kafka({ brokers: [address], logLevel: logLevel.ERROR, ...login });

async function create() {
  const admin = kafka.admin();
  await admin.createTopics({ topics: [{ topic, numPartitions: 1 }] });
  await admin.disconnect();
}

async function produce(codec) {
  const producer = kafka.producer();
  await producer.connect();
  const lines = fs.readFileSync(0, 'utf8').trimEnd().split('\n');
  await producer.send({
    topic,
    compression: codec === 'gzip' ? CompressionTypes.GZIP : CompressionTypes.None,
    messages: lines.map((line) => line.split('=')).map(([key, value]) => ({ key, value })),
  });
  await producer.disconnect();
}

async function pause() {
  const producer = kafka.producer({ idempotent: true });
  await producer.connect();
  await producer.send({ topic, messages: [{ key: 'a', value: '1' }] });
  console.log('delivered');
  await new Promise((done) => process.stdin.on('end', done).resume());
  await producer.send({ topic, messages: [{ key: 'b', value: '1' }] });
  await producer.disconnect();
}

async function consume(groupId, count) {
  const consumer = kafka.consumer({ groupId, maxWaitTimeInMs: 100 });
  await consumer.subscribe({ topic, fromBeginning: true });
  let left = Number(count);
  await new Promise((done, fail) => {
    const eachMessage = async ({ message }) => {
      console.log(message.value === null ? `${message.key}` : `${message.key}=${message.value}`);
      if (--left === 0) done();
    };
    consumer.run({ eachMessage }).catch(fail);
  });
  await consumer.disconnect();
}

({ create, produce, pause, consume })[verb](...rest);
