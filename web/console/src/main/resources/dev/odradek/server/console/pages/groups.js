import { html, nothing } from '../lib/lit-html.js';
import { get, path } from '../api.js';
import { count } from '../format.js';
import { badge, empty, faint, heading, pager, searchBox, table, topicLink } from '../parts.js';

const SHOWN_TOPICS = 3;

export const stateOf = ({ state }) =>
  badge(state.replace(/(?<=.)[A-Z]/g, ' $&').toLowerCase(), state === 'Stable' ? 'good' : state === 'Empty' ? '' : 'warn');

const topicsOf = ({ topics }) => html`<span class="list">${topics.slice(0, SHOWN_TOPICS).map(topicLink)}${
  topics.length > SHOWN_TOPICS ? faint(`and ${count(topics.length - SHOWN_TOPICS)} more`) : nothing}</span>`;

const list = groups => table('Groups', groups, [
  ['Group', group => html`<a href=${path`#/groups/${group.id}`}>${group.id || '(no name)'}</a>`, 'name'],
  ['State', stateOf],
  ['Protocol', group => group.protocol],
  ['Topics', topicsOf, 'name'],
  ['Members', group => count(group.members), 'number'],
  ['Lag', group => count(group.lag), 'number'],
]);

export const groupsPage = () => ({
  title: 'Groups',
  load: ({ search, offset }) => get('/groups', { search, offset }),
  view: ({ total, groups, isPartial }, query) => html`
    ${heading('Groups')}
    ${isPartial ? html`<p class="banner warn">A broker does not answer, so some groups may be missing.</p>` : nothing}
    <div class="toolbar">${searchBox('Find a group', query)}</div>
    ${total ? list(groups)
      : query.search ? empty('No group has such an id', 'Try a shorter part of it.')
      : empty('No groups yet', html`One appears when a consumer with a <code>group.id</code> subscribes to a topic.`)}
    ${pager(total, query)}`,
});
