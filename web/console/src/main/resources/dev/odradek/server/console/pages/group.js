import { html, nothing } from '../lib/lit-html.js';
import { reload } from '../address.js';
import { get, path, send } from '../api.js';
import { chart, withSample } from '../chart.js';
import { count, roughly } from '../format.js';
import { PAGE_SIZE, choice, empty, faint, field, figures, formButton, heading, pager, table, tabs, topicLink, when } from '../parts.js';
import { stateOf } from './groups.js';

const TARGETS = [['earliest', 'The oldest record'], ['latest', 'The end'], ['offset', 'An offset'], ['timestamp', 'A time']];

/** The samples of each group's lag, since its page was first opened. */
const histories = new Map();

const resetting = group => formButton({
  opener: 'Reset offsets',
  title: 'Reset offsets',
  submit: 'Reset',
  fields: html`
    ${group.members ? html`<p class="banner warn">Stop the group's members first.</p>` : nothing}
    <div class="pair">
      ${field('Topic', choice('topic', group.topics.map(topic => [topic, topic])))}
      ${field('Partition', html`<input name="partition" type="number" min="0" placeholder="All">`)}
    </div>
    ${field('Move to', choice('to', TARGETS))}
    <div class="if-offset">${field('Offset', html`<input name="offset" type="number" min="0">`)}</div>
    <div class="if-timestamp">${field('Time', html`<input name="time" type="datetime-local" step="1">`)}</div>`,
  async action({ topic, partition, to, offset, time }) {
    const value = { offset: offset || null, timestamp: new Date(time).getTime() }[to];
    await send('POST', path`/groups/${group.id}/offsets`, { topic, partition: partition || null, to, value });
    reload();
  },
});

const deletion = group => formButton({
  opener: 'Delete',
  title: 'Delete this group?',
  submit: 'Delete it',
  mood: 'danger',
  fields: html`
    ${group.members ? html`<p class="banner warn">Stop the group's members first.</p>` : nothing}
    <p><strong>${group.id}</strong> forgets which records it has read.</p>`,
  async action() {
    await send('DELETE', path`/groups/${group.id}`);
    location.hash = '#/groups';
  },
});

/** Several members of a share group may read one partition. */
function readersOf({ topic, partition }, members) {
  const readers = members.filter(({ assignment }) => assignment.some(each => each.topic === topic && each.partitions.includes(partition)));
  return readers.length ? readers.map(each => html`<div title=${each.id}>${each.clientId || each.id}</div>`) : faint('nobody');
}

const listed = partitions => partitions.toSorted((one, other) => one - other).join(', ');

const tasksOf = ({ tasks = [] }) => tasks.map(each => html`<div>${faint(`${each.role} tasks of subtopology ${each.subtopology}:`)} ${listed(each.partitions)}</div>`);

const partitionTable = (rows, members, { protocol }) => table('Partitions', rows, [
  ['Topic', each => topicLink(each.topic), 'name'],
  ['Partition', each => each.partition, 'number'],
  ['Read by', each => readersOf(each, members), 'name'],
  [protocol === 'share' ? 'Start offset' : 'Committed', each => count(each.startOffset ?? each.committedOffset), 'number'],
  ['High watermark', each => count(each.highWatermark), 'number'],
  ['Lag', each => html`<strong>${count(each.lag)}</strong>`, 'number'],
]);

const memberTable = rows => table('Members', rows, [
  ['Client', each => html`<a href="#/clients?${new URLSearchParams({ search: each.clientId.slice(0, 200) })}">${each.clientId || '(no id)'}</a>`, 'name'],
  ['Member', each => html`<code>${each.id}</code> ${each.instanceId && faint(`static, as ${each.instanceId}`)}`, 'name'],
  ['Host', each => each.host.replace(/^\//, ''), 'tight'],
  ['Assignment', each => (each.assignment.length || each.tasks?.length
    ? [each.assignment.map(share => html`<div>${topicLink(share.topic)} ${listed(share.partitions)}</div>`), tasksOf(each)]
    : faint('nothing')), 'name'],
]);

function rowsOf({ summary, members, partitions }, query) {
  const all = query.show === 'members' ? members : partitions;
  const page = all.slice(Number(query.offset ?? 0)).slice(0, PAGE_SIZE);
  if (all.length === 0) {
    return all === members ? empty('No members', 'Its offsets are kept, and can be reset.') : empty('No offsets yet', 'They appear once a member has partitions.');
  }
  return html`${all === members ? memberTable(page) : partitionTable(page, members, summary)} ${pager(all.length, query)}`;
}

export const groupPage = id => ({
  title: id,
  async load() {
    const group = await get(path`/groups/${id}`);
    histories.set(id, withSample(histories.get(id) ?? [], Date.now(), group.summary.lag));
    return group;
  },
  view: (group, query) => html`
    ${heading(id, [['Groups', '#/groups']], html`${deletion(group.summary)} ${group.summary.topics.length ? resetting(group.summary) : nothing}`)}
    ${figures({
      Lag: count(group.summary.lag),
      Members: count(group.summary.members),
      State: stateOf(group.summary),
      Protocol: html`${group.summary.protocol} ${faint(group.assignor)}`,
      Coordinator: `Broker ${group.summary.coordinator}`,
    })}
    <p class="banner">${group.lastRebalance
      ? html`It last rebalanced ${when(group.lastRebalance.wallMs)}, because ${group.lastRebalance.cause}.`
      : 'It has not rebalanced since its coordinator took it over.'}</p>
    ${chart('Lag, while this page is open', ['Lag'], histories.get(id), roughly)}
    ${tabs(query.show === 'members' ? 'Members' : 'Partitions', { Partitions: path`#/groups/${id}`, Members: path`#/groups/${id}?show=members` })}
    ${rowsOf(group, query)}`,
});
