import { html, nothing } from '../lib/lit-html.js';
import { get, path } from '../api.js';
import { count, duration, time } from '../format.js';
import { badge, empty, faint, figures, heading, pager, searchBox, table, tabs, when } from '../parts.js';

const nameOf = ({ clientId }) => clientId || '(no id)';
const linkTo = (broker, id, client) => html`<a href=${path`#/clients/${broker}/${id}`}>${nameOf(client)}</a><div class="faint">${client.address}</div>`;
const stateOf = client => (client.isOpen ? badge('open', 'good') : client.closedBecause ? badge('dropped', 'bad') : badge('closed'));
const outcomeOf = request => (request.error ? html`${badge(request.error, 'bad')}<div>${request.explanation}</div>` : badge('done', 'good'));
const frame = tab => html`${heading('Clients')} ${tabs(tab, { Connections: '#/clients', 'Refused requests': '#/clients/refusals' })}`;

const connections = clients => table('Connections', clients, [
  ['Client', client => linkTo(client.broker, client.id, client), 'name'],
  ['Library', client => html`${client.library || faint('It does not say')}${['', 'ANONYMOUS'].includes(client.user) ? nothing : html`<div class="faint">as ${client.user}</div>`}`, 'name'],
  ['State', stateOf],
  ['Broker', client => client.broker, 'number'],
  ['Last', ({ closedBecause, recent: [last] }) =>
    (closedBecause ? `Dropped, because ${closedBecause}.` : last && html`${last.summary}<div class="faint">${when(last.timestamp)}</div>`), 'name'],
  ['Requests', client => count(client.requests), 'number'],
  ['Errors', client => (client.errors ? badge(count(client.errors), 'bad') : 0), 'number'],
]);

export const clientsPage = () => ({
  title: 'Clients',
  load: ({ search, offset }) => get('/clients', { search, offset }),
  view: ({ total, clients }, query) => html`
    ${frame('Connections')}
    <div class="toolbar">${searchBox('Find by id, library, user or address', query)}</div>
    ${total ? connections(clients)
      : query.search ? empty('No such client', 'Only the last 100 closed connections of each broker are kept.')
      : empty('Nobody has connected', 'Start a producer or a consumer, and see here what it asks and what it is told.')}
    ${pager(total, query)}`,
});

export const refusalsPage = () => ({
  title: 'Refused requests',
  load: () => get('/refusals'),
  view: ({ refusals }) => html`
    ${frame('Refused requests')}
    ${refusals.length === 0 ? empty('No refusal has been noted', 'A request that gets an error appears here with the reason, unless metrics.enable is false.') : table('Refused requests', refusals, [
      ['When', each => when(each.request.timestamp), 'tight faint'],
      ['Client', each => linkTo(each.broker, each.connection, each), 'name'],
      ['Request', each => each.request.summary, 'name'],
      ['Why', each => outcomeOf(each.request), 'name'],
      ['Times', each => count(each.times), 'number'],
    ])}`,
});

export const clientPage = (broker, id) => ({
  title: 'Client',
  load: () => get(path`/clients/${broker}/${id}`),
  view: client => html`
    ${heading(nameOf(client), [['Clients', '#/clients']], stateOf(client))}
    ${client.closedBecause && html`<p class="banner bad">The broker dropped it, because ${client.closedBecause}.</p>`}
    ${figures({ Requests: count(client.requests), Errors: count(client.errors), Connected: when(client.since), Broker: client.broker })}
    <p class="faint">${client.library || 'A library that does not give its name'}, from ${client.address} through the listener ${client.listener}${
      client.user ? `, as ${client.user}` : ''}.</p>
    <h2>Latest requests</h2>
    ${client.recent.length === 0 ? empty('None', 'No request of it has been answered, or metrics.enable is false.') : table('Latest requests', client.recent, [
      ['Time', request => time(request.timestamp), 'tight faint'],
      ['Request', request => request.summary, 'name'],
      ['API', request => faint(`${request.api} v${request.version}`), 'tight'],
      ['Took', request => duration(request.tookMicros), 'number'],
      ['Outcome', outcomeOf, 'name'],
    ])}`,
});
