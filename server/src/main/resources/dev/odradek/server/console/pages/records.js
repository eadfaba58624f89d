import { html, nothing } from '../lib/lit-html.js';
import { linkWith, refine, reload } from '../address.js';
import { get, path } from '../api.js';
import { FORMATS, glimpse } from '../bytes.js';
import { count, counted, size, time } from '../format.js';
import { PAGE_SIZE, badge, choice, empty, searchBox, table } from '../parts.js';
import { topicFrame } from './topic.js';

const STARTS = [['latest', 'Newest'], ['earliest', 'Oldest'], ['offset', 'From an offset'], ['time', 'From a time']];
const FATES = { aborted: 'bad', undecided: 'warn' };
const TAIL_LENGTH = 200;

/** A search goes on by itself for so many requests, and then waits to be asked. */
const SEARCH_ROUNDS = 20;

export const fateOf = record => (record.transaction in FATES ? badge(record.transaction, FATES[record.transaction]) : nothing);

/** A search that says no more begins with the oldest. */
const startOf = query => (query.live ? 'latest' : (query.from ?? (query.search ? 'earliest' : 'latest')));

function requestFor(query) {
  const start = startOf(query);
  return {
    partition: query.partition,
    search: query.search,
    latest: start === 'latest',
    offset: start === 'offset' && query.at,
    timestamp: start === 'time' && query.at && new Date(query.at).getTime(),
  };
}

function toolbar(topic, query) {
  const start = startOf(query);
  const change = (name, others) => event => refine({ cursor: '', ...others, [name]: event.target.value });
  return html`
    <div class="toolbar">
      ${searchBox('Search keys, values and headers', query, { cursor: '' })}
      <input type="number" class="short" min="0" max=${topic.partitions - 1} aria-label="Partition" placeholder="All partitions"
        .value=${query.partition ?? ''} @change=${change('partition')}>
      ${choice('Start', STARTS, start, change('from', { at: '', live: '' }))}
      ${start === 'offset' ? html`<input type="number" class="short" min="0" aria-label="Offset" placeholder="Offset" .value=${query.at ?? ''} @change=${change('at')}>`
        : start === 'time' ? html`<input type="datetime-local" step="1" aria-label="Time" .value=${query.at ?? ''} @change=${change('at')}>` : nothing}
      ${choice('Format', FORMATS, query.format, event => refine({ format: event.target.value }))}
      <button type="button" class="live" aria-pressed=${Boolean(query.live)}
        @click=${() => refine({ live: !query.live, from: '', at: '', cursor: '' })}>Live</button>
    </div>`;
}

const list = (topic, records, format) => table('Records', records, [
  ['Time', record => time(record.timestamp), 'tight faint'],
  ['Partition', record => record.partition, 'number'],
  ['Offset', record => html`<a href=${path`#/topics/${topic}/records/${record.partition}/${record.offset}`}>${record.offset}</a>`, 'number'],
  ['Key', record => glimpse(record.key, format), 'key'],
  ['Value', record => html`<div class="value ${record.transaction}">${fateOf(record)} ${
    record.isIncomplete && !record.headers.length ? 'Too large to show' : glimpse(record.value, format)}</div>`, 'rest'],
  ['Headers', record => record.headers.length || '', 'number'],
  ['Size', record => size(record.sizeBytes), 'number'],
]);

function nothingFound(topic, query, found) {
  if (query.live) {
    return empty('Waiting for records', 'They appear here as they are written.');
  }
  if (query.search) {
    return empty(found.isAtEnd ? 'No record has that text' : 'Nothing yet', `${counted(found.scannedRecords, 'record')} searched.`);
  }
  return topic.offsets === 0 ? empty('This topic is empty', 'Produce a record, or turn on Live and wait for one.')
    : empty('No records here', 'Choose an earlier start, or another partition.');
}

export function recordsPage(name) {
  let found;
  let written;

  async function readOn(earlier, query) {
    const limit = query.live ? PAGE_SIZE : PAGE_SIZE - earlier.records.length;
    const page = await get(path`/topics/${name}/records`, { ...requestFor(query), cursor: earlier.cursor, limit });
    return {
      ...page,
      view: earlier.view,
      records: [...(await withFates(earlier.records)), ...page.records].slice(-TAIL_LENGTH),
      scannedRecords: earlier.scannedRecords + page.scannedRecords,
      rounds: earlier.rounds + 1,
    };
  }

  /** Asks again about the records whose transactions were undecided, a partition at a time. */
  async function withFates(records) {
    const first = records.find(record => record.transaction === 'undecided');
    const again = first ? await get(path`/topics/${name}/records`, { partition: first.partition, offset: first.offset, limit: TAIL_LENGTH }) : { records: [] };
    return records.map(record => again.records.find(each => each.partition === record.partition && each.offset === record.offset) ?? record);
  }

  const isSearching = () => !found.isAtEnd && found.records.length < PAGE_SIZE && found.rounds < SEARCH_ROUNDS;

  function onWritten(position) {
    written = position;
    found = undefined;
    reload();
  }

  return {
    title: name,
    async load(query) {
      const view = JSON.stringify({ ...query, format: '' });
      const earlier = found?.view === view ? found : { view, records: [], scannedRecords: 0, rounds: 0, cursor: query.cursor };
      const isDue = earlier !== found || query.live || isSearching();
      const [{ summary }, page] = await Promise.all([
        get(path`/topics/${name}`, { limit: 1 }),
        isDue ? readOn(earlier, query).catch(failure => ({ failure })) : found,
      ]);
      found = page.failure ? found : page;
      return { topic: summary, page };
    },
    pauseMs: query => (query.live ? 700 : found && isSearching() ? 100 : undefined),
    view: ({ topic, page }, query) => html`
      ${topicFrame(topic, 'Records', onWritten)}
      ${written && html`<p class="banner good" role="status">Written to partition ${written.partition}, at
        <a href=${path`#/topics/${name}/records/${written.partition}/${written.offset}`}>offset ${written.offset}</a>.</p>`}
      ${toolbar(topic, query)}
      ${page.failure ? html`<p class="banner bad" role="alert">${page.failure.message}</p>` : html`
        ${page.unavailable.length ? html`<p class="banner warn">No leader answers for partition ${page.unavailable.slice(0, 20).join(', ')}.</p>` : nothing}
        ${page.records.length ? list(name, startOf(query) === 'latest' ? page.records.toReversed() : page.records, query.format)
          : nothingFound(topic, query, page)}
        <div class="pager">
          <span>${query.search && page.records.length ? `${count(page.records.length)} found, of ${counted(page.scannedRecords, 'record')} searched` : ''}</span>
          ${page.isAtEnd || query.live ? nothing
            : html`<a class="button" href=${linkWith({ cursor: page.cursor })}>${query.search ? 'Search on' : 'Next'}</a>`}
        </div>`}`,
  };
}
