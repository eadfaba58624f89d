// Every view has its address, after the # of the URL.
import { queryOf } from './api.js';

export function currentAddress() {
  const [where, query = ''] = (location.hash.slice(1) || '/').split('?');
  return { where, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** A link to this view with some of its fields changed. */
export function linkWith(changes) {
  const { where, query } = currentAddress();
  return `#${where}${queryOf({ ...query, ...changes })}`;
}

/** Changes them without a step in the history, as typing would leave one for each letter. */
export const refine = changes => location.replace(linkWith(changes));

/** Has the page load its data again now. */
export const reload = () => dispatchEvent(new Event('reload'));
