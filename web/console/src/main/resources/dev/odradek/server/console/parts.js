// Components that several pages share. lit-html inserts every value as text, never as HTML.
import { html, nothing } from './lib/lit-html.js';
import { linkWith, refine } from './address.js';
import { path } from './api.js';
import { ago, count, time } from './format.js';

export const PAGE_SIZE = 50;

export const topicLink = name => html`<a href=${path`#/topics/${name}`}>${name}</a>`;
export const badge = (text, mood = '') => html`<span class="badge ${mood}">${text}</span>`;
export const faint = text => html`<span class="faint">${text}</span>`;
export const when = ms => html`<time title=${time(ms)}>${ago(ms)}</time>`;
export const empty = (title, advice) => html`<section class="empty"><h2>${title}</h2><p>${advice}</p></section>`;

export const heading = (title, trail = [], actions = nothing) => html`
  <div class="heading">
    <h1>${trail.map(([text, link]) => html`<a href=${link}>${text}</a><span aria-hidden="true">/</span>`)}<bdi>${title}</bdi></h1>
    <div class="actions">${actions}</div>
  </div>`;

export const tabs = (current, links) => html`
  <nav class="tabs" aria-label="Views">
    ${Object.entries(links).map(([text, link]) => html`<a href=${link} aria-current=${text === current ? 'page' : nothing}>${text}</a>`)}
  </nav>`;

export const figures = pairs => html`
  <dl class="figures">${Object.entries(pairs).map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;

/** Renders a table. Each column is [title, function from a row to its cell, optional CSS class]. */
export const table = (label, rows, columns) => html`
  <div class="scroller" role="region" aria-label=${label} tabindex="0">
    <table>
      <thead><tr>${columns.map(([title, , kind]) => html`<th scope="col" class=${kind ?? nothing}>${title}</th>`)}</tr></thead>
      <tbody>${rows.map(row => html`<tr>${columns.map(([title, cell, kind]) =>
        html`<td class=${kind ?? nothing} data-title=${typeof title === 'string' ? title : nothing}>${cell(row)}</td>`)}</tr>`)}</tbody>
    </table>
  </div>`;

export function pager(total, query) {
  const offset = Number(query.offset ?? 0);
  const step = (text, to, isThere) => html`<a class="button" href=${isThere ? linkWith({ offset: to || '' }) : nothing}>${text}</a>`;
  return total <= PAGE_SIZE && offset === 0 ? nothing : html`
    <nav class="pager" aria-label="Pages">
      <span>${count(Math.min(total, offset + 1))}–${count(Math.min(total, offset + PAGE_SIZE))} of ${count(total)}</span>
      ${step('Previous', Math.max(0, offset - PAGE_SIZE), offset > 0)} ${step('Next', offset + PAGE_SIZE, offset + PAGE_SIZE < total)}
    </nav>`;
}

let typing;

/** Renders a search box. A new search also sets the query fields in `others`. */
export function searchBox(label, query, others = { offset: '' }) {
  const onInput = ({ target }) => {
    clearTimeout(typing);
    typing = setTimeout(() => target.isConnected && refine({ ...others, search: target.value }), 200);
  };
  // The value is bound as an attribute, not a property, so a refresh never overwrites what is being typed.
  return html`<input type="search" aria-label=${label} placeholder=${label} maxlength="200" value=${query.search ?? ''} @input=${onInput}>`;
}

export const choice = (name, options, current, onChange = nothing) => html`
  <select name=${name} aria-label=${name} @change=${onChange}>
    ${options.map(([value, text]) => html`<option value=${value} .selected=${String(value) === String(current ?? '')}>${text}</option>`)}
  </select>`;

export const field = (label, input, hint = nothing) => html`<label><span>${label}</span>${input}<small>${hint}</small></label>`;

/** Renders a button that opens a form. If the action fails, the form stays open and shows the error. */
export function formButton({ opener, title, fields, submit, action, mood = '' }) {
  const open = ({ currentTarget }) => {
    const dialog = currentTarget.nextElementSibling;
    dialog.querySelector('output').textContent = '';
    dialog.querySelector('form').reset();
    dialog.showModal();
  };
  const onSubmit = async event => {
    event.preventDefault();
    const form = event.target;
    const button = form.querySelector('[type=submit]');
    button.disabled = true;
    try {
      await action(Object.fromEntries(new FormData(form)));
      form.parentElement.close();
    } catch (failure) {
      form.querySelector('output').textContent = failure.message;
    }
    button.disabled = false;
  };
  return html`
    <button type="button" class=${mood} @click=${open}>${opener}</button>
    <dialog aria-label=${title}>
      <form @submit=${onSubmit}>
        <h2>${title}</h2>
        ${fields}
        <output role="alert"></output>
        <div class="actions">
          <button type="button" @click=${event => event.target.closest('dialog').close()}>Cancel</button>
          <button type="submit" class=${mood === 'danger' ? 'primary danger' : 'primary'}>${submit}</button>
        </div>
      </form>
    </dialog>`;
}

/** Reads lines of name=value. */
export const pairsIn = text =>
  text.split('\n').map(line => line.trim()).filter(Boolean).map(line => {
    const [, name, value] = line.match(/^([^=]+?)\s*=\s*(.*)$/) ?? [];
    if (!name) {
      throw new Error(`“${line}” has to be name=value.`);
    }
    return [name, value];
  });
