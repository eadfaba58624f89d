import { html, nothing } from '../lib/lit-html.js';
import { linkWith, refine, reload } from '../address.js';
import { get, path } from '../api.js';
import { FORMATS, preview } from '../bytes.js';
import { count, counted, size, time } from '../format.js';
import { PAGE_SIZE, badge, choice, empty, searchBox, table } from '../parts.js';
import { topicFrame } from './topic.js';

const STARTS = [['latest', 'Newest'], ['earliest', 'Oldest'], ['offset', 'From an offset'], ['time', 'From a time']];
const TRANSACTION_MOODS = { aborted: 'bad', undecided: 'warn' };
const TAIL_LENGTH = 200;

/** A search continues by itself for this many requests, and then waits for the user. */
const SEARCH_ROUNDS = 20;

export const transactionBadge = record => (record.transaction in TRANSACTION_MOODS ? badge(record.transaction, TRANSACTION_MOODS[record.transaction]) : nothing);

/** Returns where to start reading. By default, a search starts at the oldest record and browsing at the newest. */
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

function toolbar(topic, query, more) {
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
      ${more}
    </div>`;
}

const list = (topic, records, format) => table('Records', records, [
  ['Time', record => time(record.timestamp), 'tight faint'],
  ['Partition', record => record.partition, 'number'],
  ['Offset', record => html`<a href=${path`#/topics/${topic}/records/${record.partition}/${record.offset}`}>${record.offset}</a>`, 'number'],
  ['Key', record => preview(record.key, format), 'key'],
  ['Value', record => html`<div class="value ${record.transaction}">${transactionBadge(record)} ${
    record.isIncomplete && !record.headers.length ? 'Too large to show' : preview(record.value, format)}</div>`, 'rest'],
  ['Headers', record => record.headers.length || '', 'number'],
  ['Size', record => size(record.sizeBytes), 'number'],
]);

function nothingFound(topic, query, found) {
  if (query.live) {
    return empty('Waiting for records', 'They appear here as they are written.');
  }
  if (query.search && startOf(query) === 'latest') {
    return empty('Not among the newest records', html`<a href=${linkWith({ from: '' })}>Search from the oldest</a>.`);
  }
  if (query.search) {
    return empty(found.isAtEnd ? 'No record has that text' : 'Nothing yet', `${counted(found.scannedRecords, 'record')} searched.`);
  }
  return topic.offsets === 0 ? empty('This topic is empty', 'Produce a record, or turn on Live and wait for one.')
    : empty('No records here', 'Choose an earlier start, or another partition.');
}

/** Fetches the records of undecided transactions again, for one partition in each call. */
async function refreshUndecided(topic, records) {
  const first = records.find(record => record.transaction === 'undecided');
  const again = first && (await get(path`/topics/${topic}/records`, { partition: first.partition, offset: first.offset, limit: TAIL_LENGTH }));
  return records.map(record => again?.records.find(each => each.partition === record.partition && each.offset === record.offset) ?? record);
}

/** Merges two lists by timestamp. Sorting would break a partition's offset order, because its timestamps can decrease. */
function interleave(ones, others) {
  const rest = [...others];
  const before = one => rest.splice(0, rest.concat(one).findIndex(other => other.partition === one.partition || other.timestamp >= one.timestamp));
  return [...ones.flatMap(one => [...before(one), one]), ...rest];
}

async function readOn(topic, earlier, query) {
  const isLatest = startOf(query) === 'latest';
  const limit = isLatest ? PAGE_SIZE : PAGE_SIZE - earlier.records.length;
  const page = await get(path`/topics/${topic}/records`, { ...requestFor(query), cursor: earlier.cursor, limit });
  const known = await refreshUndecided(topic, earlier.records);
  const records = (isLatest && earlier.goesOn ? interleave(known, page.records) : [...known, ...page.records]).slice(query.live ? -TAIL_LENGTH : -PAGE_SIZE);
  const rounds = earlier.rounds + 1;
  const goesOn = !page.isAtEnd && !page.unavailable.length && (isLatest || records.length < PAGE_SIZE) && rounds < SEARCH_ROUNDS;
  return { ...earlier, ...page, records, rounds, goesOn, scannedRecords: earlier.scannedRecords + page.scannedRecords };
}

function footer(topic, page, query) {
  if (query.live || page.records.length === 0) {
    return page.isAtEnd || page.goesOn || query.live ? nothing : html`<a class="button" href=${linkWith({ cursor: page.cursor })}>Search on</a>`;
  }
  if (startOf(query) === 'latest') {
    return topic.offsets > PAGE_SIZE ? html`<span>These are the newest. For others, start with the oldest, an offset or a time.</span>` : nothing;
  }
  return html`
    <span>${query.search ? `${count(page.records.length)} found, of ${counted(page.scannedRecords, 'record')} searched` : ''}</span>
    ${page.isAtEnd ? nothing : html`<a class="button" href=${linkWith({ cursor: page.cursor })}>Next</a>`}`;
}

export function recordsPage(name) {
  let found;
  let written;

  function startAgain(position) {
    written = position;
    found = undefined;
    reload();
  }

  return {
    title: name,
    async load(query) {
      const { summary } = await get(path`/topics/${name}`, { limit: 1 });
      const view = JSON.stringify({ ...query, format: '' });
      // A list that is being read stays as it is, unless it lacks a partition or has nothing to lose.
      const isStale = !query.live && (found?.unavailable.length || (found?.isAtEnd && !found.records.length && found.offsets !== summary.offsets));
      const earlier = found?.view === view && !isStale ? found
        : { view, offsets: summary.offsets, records: [], scannedRecords: 0, rounds: 0, cursor: query.cursor, goesOn: true };
      const page = earlier.goesOn || query.live ? await readOn(name, earlier, query).catch(failure => ({ failure })) : earlier;
      found = page.failure ? found : page;
      return { topic: summary, page };
    },
    pauseMs: query => (found?.goesOn ? 100 : query.live ? 700 : undefined),
    view: ({ topic, page }, query) => html`
      ${topicFrame(topic, 'Records', startAgain)}
      ${written && html`<p class="banner good" role="status">Written to partition ${written.partition}, at
        <a href=${path`#/topics/${name}/records/${written.partition}/${written.offset}`}>offset ${written.offset}</a>.</p>`}
      ${toolbar(topic, query, !query.live && page.isAtEnd && topic.offsets > page.offsets
        ? html`<button type="button" @click=${() => startAgain()}>Show new records</button>` : nothing)}
      ${page.failure ? html`<p class="banner bad" role="alert">${page.failure.message}</p>` : html`
        ${page.unavailable.length ? html`<p class="banner warn">No leader answers for partition ${page.unavailable.slice(0, 20).join(', ')}.</p>` : nothing}
        ${page.records.length ? list(name, startOf(query) === 'latest' ? page.records.toReversed() : page.records, query.format)
          : nothingFound(topic, query, page)}
        <div class="pager">${footer(topic, page, query)}</div>`}`,
  };
}
