import { html, nothing } from '../lib/lit-html.js';
import { refine } from '../address.js';
import { get, path, send } from '../api.js';
import { count, size } from '../format.js';
import { badge, empty, field, formButton, heading, pager, pairsIn, searchBox, table, topicLink } from '../parts.js';

export const healthOf = topic =>
  topic.offline ? badge(`${count(topic.offline)} offline`, 'bad')
    : topic.underReplicated ? badge(`${count(topic.underReplicated)} under-replicated`, 'warn') : badge('healthy', 'good');

const creation = () => formButton({
  opener: 'Create topic',
  title: 'Create a topic',
  submit: 'Create',
  mood: 'primary',
  fields: html`
    ${field('Name', html`<input name="topic" required maxlength="249" autocomplete="off">`, 'Letters, digits, dots, underscores and hyphens.')}
    <div class="pair">
      ${field('Partitions', html`<input name="partitions" type="number" min="1" placeholder="Default">`)}
      ${field('Replicas', html`<input name="replicas" type="number" min="1" placeholder="Default">`)}
    </div>
    ${field('Settings', html`<textarea name="settings" rows="3" placeholder="cleanup.policy=compact"></textarea>`, 'Optional, one on each line.')}`,
  async action(form) {
    const { topic } = await send('POST', '/topics', {
      topic: form.topic.trim(),
      partitions: form.partitions || null,
      replicas: form.replicas || null,
      settings: Object.fromEntries(pairsIn(form.settings)),
    });
    location.hash = path`#/topics/${topic}`;
  },
});

const list = topics => table('Topics', topics, [
  ['Topic', topic => html`${topicLink(topic.name)} ${topic.isInternal ? badge('internal') : nothing}`, 'name'],
  ['Health', healthOf],
  ['Partitions', topic => count(topic.partitions), 'number'],
  ['Replicas', topic => count(topic.replicas), 'number'],
  ['Offsets', topic => count(topic.offsets), 'number'],
  ['Size', topic => size(topic.sizeBytes), 'number'],
]);

export const topicsPage = () => ({
  title: 'Topics',
  load: ({ search, internal, offset }) => get('/topics', { search, internal, offset }),
  view: ({ total, topics }, query) => html`
    ${heading('Topics', [], creation())}
    <div class="toolbar">
      ${searchBox('Find a topic', query)}
      <label class="check">
        <input type="checkbox" .checked=${Boolean(query.internal)} @change=${event => refine({ internal: event.target.checked, offset: '' })}>
        Show internal topics
      </label>
    </div>
    ${total ? list(topics)
      : query.search ? empty('No topic has such a name', 'Try a shorter part of it.')
      : empty('No topics yet', 'Create one here, or let a producer write to one: by default it is then made.')}
    ${pager(total, query)}`,
});
