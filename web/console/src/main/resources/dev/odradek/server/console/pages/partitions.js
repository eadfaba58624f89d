import { html, svg } from '../lib/lit-html.js';
import { get, path } from '../api.js';
import { count } from '../format.js';
import { badge, faint, pager, table } from '../parts.js';
import { topicFrame } from './topic.js';

/** Each replica's log is a bar from the partition's start, and the high watermark a line through all of them. */
function replicas({ replicas: all, startOffset, highWatermark }) {
  const start = startOffset ?? 0;
  const end = Math.max(...all.map(replica => replica.endOffset ?? 0), highWatermark ?? 0);
  const percent = offset => (end <= start ? 0 : Math.max(0, (99 * (offset - start)) / (end - start)));
  const remark = ({ endOffset }) => endOffset === undefined ? 'no answer'
    : endOffset < highWatermark ? `${count(highWatermark - endOffset)} behind`
    : endOffset > highWatermark ? `${count(endOffset - highWatermark)} ahead` : '';
  return html`<div class="replicas">${all.map(replica => html`
    <span>Broker ${replica.broker}</span>
    <svg class=${replica.isInSync ? 'in' : 'out'} height="18" aria-hidden="true">
      <rect class="track" y="5" width="99%" height="8" rx="2"/>
      <rect class="bar" y="5" width="${percent(replica.endOffset ?? 0)}%" height="8" rx="2"/>
      ${highWatermark === undefined ? '' : svg`<rect class="mark" x="${percent(highWatermark)}%" width="2" height="18"/>`}
    </svg>
    <span class="number">${count(replica.endOffset)}</span>
    ${faint(remark(replica))}`)}</div>`;
}

export const partitionsPage = name => ({
  title: name,
  load: ({ offset }) => get(path`/topics/${name}`, { offset }),
  view: ({ summary, partitions }, query) => html`
    ${topicFrame(summary, 'Partitions')}
    ${table('Partitions', partitions, [
      ['Partition', each => html`<a href="${path`#/topics/${name}`}?partition=${each.partition}">${each.partition}</a>`],
      ['Leader', each => each.leader ?? badge('none', 'bad')],
      ['In sync', each => html`<span class="isr">${each.replicas.map(({ broker, isInSync }) =>
        isInSync ? badge(broker, 'good') : badge(`${broker} out`, 'bad'))}</span>`],
      ['Start', each => count(each.startOffset), 'number'],
      ['High watermark', each => count(each.highWatermark), 'number'],
      ['End offsets, against the high watermark', replicas, 'wide'],
    ])}
    ${pager(summary.partitions, query)}`,
});
