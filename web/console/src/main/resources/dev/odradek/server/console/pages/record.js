import { html, nothing } from '../lib/lit-html.js';
import { refine } from '../address.js';
import { get, path } from '../api.js';
import { FORMATS, whole } from '../bytes.js';
import { count, size, time } from '../format.js';
import { choice, faint, figures, heading, table } from '../parts.js';
import { transactionBadge } from './records.js';

const sizeOf = bytes => bytes && faint(bytes.isCut ? `the beginning of ${size(bytes.sizeBytes)}` : size(bytes.sizeBytes));
const part = (title, bytes, format) => html`<h2>${title} ${sizeOf(bytes)}</h2><div class="card">${whole(bytes, format)}</div>`;

export const recordPage = (topic, partition, offset) => ({
  title: `${topic}, offset ${offset}`,
  load: () => get(path`/topics/${topic}/records/${partition}/${offset}`),
  pauseMs: () => Infinity,
  view: (record, { format }) => html`
    ${heading(`Offset ${record.offset}`, [['Topics', '#/topics'], [topic, path`#/topics/${topic}`]],
      html`${transactionBadge(record)} ${choice('Format', FORMATS, format, event => refine({ format: event.target.value }))}`)}
    ${figures({ Partition: record.partition, Size: size(record.sizeBytes), Headers: count(record.headers.length), Transaction: record.transaction ?? 'none' })}
    <p class="faint">Its time is ${time(record.timestamp)}, or ${record.timestamp} ms.</p>
    ${record.isIncomplete ? html`<p class="banner warn">It is too large, or has too many headers, to be shown whole. Read it with a consumer.</p>` : nothing}
    ${part('Key', record.key, format)} ${part('Value', record.value, format)}
    ${record.headers.length === 0 ? nothing : html`<h2>Headers</h2>${table('Headers', record.headers, [
      ['Name', header => html`<code>${header.name}</code>`, 'name'],
      ['Value', header => html`${whole(header.value, format)}${header.value?.isCut ? sizeOf(header.value) : nothing}`, 'wide'],
    ])}`}`,
});
