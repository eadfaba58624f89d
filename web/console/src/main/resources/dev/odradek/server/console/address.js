// The current page and its query are kept after the # of the URL, so every view can be linked to.
import { queryOf } from './api.js';

export function currentAddress() {
  const [where, query = ''] = (location.hash.slice(1) || '/').split('?');
  return { where, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** Returns a link to the current page with some query fields changed. */
export function linkWith(changes) {
  const { where, query } = currentAddress();
  return `#${where}${queryOf({ ...query, ...changes })}`;
}

/** Changes query fields without a new history entry, which typing would otherwise add for each letter. */
export const refine = changes => location.replace(linkWith(changes));

/** Makes the current page reload its data at once. */
export const reload = () => dispatchEvent(new Event('reload'));
