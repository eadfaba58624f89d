// The heading, tabs and actions that a topic's three pages share.
import { html } from '../lib/lit-html.js';
import { path, send } from '../api.js';
import { count, size } from '../format.js';
import { badge, choice, field, figures, formButton, heading, pairsIn, tabs } from '../parts.js';
import { healthOf } from './topics.js';

const producing = (topic, onWritten) => formButton({
  opener: 'Produce',
  title: 'Produce a record',
  submit: 'Send',
  mood: 'primary',
  fields: html`
    ${field('Key', html`<input name="key" autocomplete="off" placeholder="None">`)}
    ${field('Value', html`<textarea name="value" rows="6" placeholder="None, which makes a tombstone" autofocus></textarea>`)}
    ${field('Headers', html`<textarea name="headers" rows="2" placeholder="name=value"></textarea>`)}
    <div class="pair">
      ${field('Partition', html`<input name="partition" type="number" min="0" max=${topic.partitions - 1} placeholder="By its key">`)}
      ${field('Typed as', choice('encoding', [['text', 'Text'], ['hex', 'Hex'], ['base64', 'Base64']], 'text'))}
    </div>`,
  async action(form) {
    onWritten(await send('POST', path`/topics/${topic.name}/records`, {
      key: form.key || null,
      value: form.value || null,
      headers: pairsIn(form.headers).map(([name, value]) => ({ name, value })),
      partition: form.partition || null,
      encoding: form.encoding,
    }));
  },
});

const deletion = topic => formButton({
  opener: 'Delete',
  title: 'Delete this topic?',
  submit: 'Delete it',
  mood: 'danger',
  fields: html`<p>All records of <strong>${topic.name}</strong> go with it, and cannot be brought back.</p>`,
  async action() {
    await send('DELETE', path`/topics/${topic.name}`);
    location.hash = '#/topics';
  },
});

export function topicFrame(topic, tab, onWritten) {
  const home = path`#/topics/${topic.name}`;
  return html`
    ${heading(topic.name, [['Topics', '#/topics']],
      topic.isInternal ? badge('internal') : html`${deletion(topic)} ${producing(topic, onWritten ?? (() => (location.hash = home)))}`)}
    ${figures({ Partitions: count(topic.partitions), Replicas: count(topic.replicas), Offsets: count(topic.offsets), Size: size(topic.sizeBytes), Health: healthOf(topic) })}
    ${tabs(tab, { Records: home, Partitions: `${home}/partitions`, Settings: `${home}/settings` })}`;
}
