import { html, nothing } from '../lib/lit-html.js';
import { get, path } from '../api.js';
import { chart, withSample } from '../chart.js';
import { count, roughly, size } from '../format.js';
import { badge, empty, faint, figures, heading, table } from '../parts.js';

const MOODS = { up: 'good', stopping: 'warn', silent: 'bad', down: 'bad' };
const SHOWN_AILMENTS = 6;

// The samples outlive the page, so that the charts keep their history when the user comes back.
let last;
let bytes = [];
let records = [];

function sample(cluster) {
  const seconds = (cluster.timestamp - last?.timestamp) / 1000;
  // A broker that has just joined or restarted has no comparable counter, and adds nothing to the rate.
  const rate = name => cluster.brokers.reduce((sum, { id, vitals }) =>
    sum + Math.max(0, vitals?.[name] - last.brokers.find(each => each.id === id)?.vitals?.[name] || 0), 0) / seconds;
  if (seconds < 1) {
    return;
  }
  if (seconds) {
    bytes = withSample(bytes, cluster.timestamp, rate('bytesIn'), rate('bytesOut'));
    records = withSample(records, cluster.timestamp, rate('recordsIn'));
  }
  last = cluster;
}

const ailment = ({ message, topic }) => html`<li>${message} ${topic && html`<a href=${path`#/topics/${topic}/partitions`}>Partitions</a>`}</li>`;

const ailments = all => html`
  <section class="banner bad" aria-label="What is unhealthy">
    <ul>${all.slice(0, SHOWN_AILMENTS).map(ailment)}</ul>
    ${all.length > SHOWN_AILMENTS ? html`<details><summary>More</summary><ul>${all.slice(SHOWN_AILMENTS).map(ailment)}</ul></details>` : nothing}
  </section>`;

const brokers = cluster => table('Brokers', cluster.brokers, [
  ['Broker', broker => html`<strong>${broker.id}</strong> ${broker.id === cluster.controller ? badge('controller') : nothing}`],
  ['Status', broker => badge(broker.status, MOODS[broker.status])],
  ['Listeners', broker => html`${broker.addresses.map(address => html`<code class="line">${address}</code>`)} ${broker.rack && faint(`rack ${broker.rack}`)}`],
  ['Leaders', broker => count(broker.leaders), 'number'],
  ['Replicas', broker => count(broker.replicas), 'number'],
  ['Connections', broker => count(broker.vitals?.connections), 'number'],
  ['On disk', broker => size(broker.vitals?.sizeBytes), 'number'],
]);

function firstSteps(cluster) {
  const address = cluster.brokers.flatMap(broker => broker.addresses)[0]?.replace(/.*\/\//, '');
  return empty('Ready for its first record', html`<a href="#/topics">Create a topic</a>, or point a Kafka client at <code>${address}</code>.`);
}

export const overviewPage = () => ({
  title: 'Overview',
  async load() {
    const cluster = await get('/cluster');
    sample(cluster);
    return cluster;
  },
  view: cluster => html`
    ${heading('Overview', [], cluster.ailments.length ? badge('Needs attention', 'bad') : badge('Healthy', 'good'))}
    ${cluster.ailments.length ? ailments(cluster.ailments) : nothing}
    ${figures({
      'Brokers up': `${cluster.brokers.filter(broker => broker.status === 'up').length} of ${cluster.brokers.length}`,
      Topics: count(cluster.topics),
      Partitions: count(cluster.partitions),
      'Under-replicated': count(cluster.underReplicated),
      Offline: count(cluster.offline),
    })}
    ${cluster.topics === 0 ? firstSteps(cluster) : !cluster.brokers.some(broker => broker.vitals) ? nothing : html`
      <div class="pair">
        ${chart('Bytes a second', ['Produced', 'Consumed'], bytes, size)} ${chart('Records a second', ['Produced'], records, roughly)}
      </div>`}
    <h2>Brokers</h2>
    ${brokers(cluster)}
    <p class="faint">Cluster <code>${cluster.clusterId}</code>, seen through broker ${cluster.askedBroker}${
      cluster.user === 'ANONYMOUS' ? '' : ` as ${cluster.user}`}.</p>`,
});
