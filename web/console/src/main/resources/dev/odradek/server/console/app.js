// Shows the page that the address names, and keeps its data fresh.
// A page is made from the variables in its path, and has a title, a load(query) and a view(data, query).
import { html, render } from './lib/lit-html.js';
import { currentAddress } from './address.js';
import { empty } from './parts.js';
import { clientPage, clientsPage, refusalsPage } from './pages/clients.js';
import { groupPage } from './pages/group.js';
import { groupsPage } from './pages/groups.js';
import { overviewPage } from './pages/overview.js';
import { partitionsPage } from './pages/partitions.js';
import { recordPage } from './pages/record.js';
import { recordsPage } from './pages/records.js';
import { settingsPage } from './pages/settings.js';
import { topicsPage } from './pages/topics.js';

const REFRESH_MS = 2000;
const ROUTES = {
  '/': overviewPage,
  '/topics': topicsPage,
  '/topics/*': recordsPage,
  '/topics/*/partitions': partitionsPage,
  '/topics/*/settings': settingsPage,
  '/topics/*/records/*/*': recordPage,
  '/groups': groupsPage,
  '/groups/*': groupPage,
  '/clients': clientsPage,
  '/clients/refusals': refusalsPage,
  '/clients/*/*': clientPage,
};

const main = document.querySelector('main');
let shown;
let timer;
let round = 0;

function pageAt(where) {
  for (const [route, page] of Object.entries(ROUTES)) {
    const match = where.match(`^${route.replaceAll('*', '([^/]*)')}$`);
    if (match) {
      // Unlike decodeURIComponent, URLSearchParams does not throw on a malformed escape.
      return page(...match.slice(1).map(step => new URLSearchParams(`=${step.replace(/[+&]/g, encodeURIComponent)}`).get('')));
    }
  }
  return { title: 'No such page', load: async () => ({}), view: () => empty('No such page', html`Start at the <a href="#/">overview</a>.`) };
}

function open(where) {
  const isFirst = !shown;
  shown = { where, page: pageAt(where), box: document.createElement('div') };
  document.title = `${shown.page.title} · Odradek`;
  main.replaceChildren(shown.box);
  render(html`<p class="loading" role="status">Loading…</p>`, shown.box);
  for (const link of document.querySelectorAll('header nav:first-of-type a')) {
    link.ariaCurrent = link.hash.split('/')[1] === where.split('/')[1] ? 'page' : null;
  }
  if (!isFirst) {
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  }
}

async function refresh() {
  clearTimeout(timer);
  const ownRound = ++round;
  const { where, query } = currentAddress();
  if (shown?.where !== where) {
    open(where);
  }
  const { page, box } = shown;
  const outcome = await page.load(query).then(data => ({ data }), failure => ({ failure }));
  if (ownRound !== round) {
    return;
  }
  // While the broker is unreachable, the last data stays on the page under a warning.
  const { failure } = outcome;
  shown.data = failure?.status === 404 || failure?.status === 403 ? undefined : (outcome.data ?? shown.data);
  render(
    html`${failure && html`<p class="banner bad" role="alert">${failure.message}</p>`}
    ${shown.data && page.view(shown.data, query)}`,
    box);
  for (const search of box.querySelectorAll('input[type=search]:not(:focus)')) {
    search.value = query.search ?? '';
  }
  const pauseMs = failure ? REFRESH_MS : (page.pauseMs?.(query) ?? REFRESH_MS);
  if (Number.isFinite(pauseMs)) {
    timer = setTimeout(() => document.hidden || refresh(), pauseMs);
  }
}

addEventListener('hashchange', refresh);
addEventListener('reload', refresh);
document.addEventListener('visibilitychange', () => document.hidden || refresh());
addEventListener('keydown', event => {
  const search = main.querySelector('input[type=search]');
  if (event.key === '/' && search && !event.target.closest('input, textarea, select, dialog')) {
    event.preventDefault();
    search.focus();
  }
});
refresh();
