// Calls the broker's JSON API. All of the console's API requests go through here.

/** A template tag that escapes values: in path`/topics/${name}`, any name stays one path segment. */
export const path = (parts, ...names) => String.raw(parts, ...names.map(encodeURIComponent));

/** Returns a query string of the fields that are not empty. */
export function queryOf(fields) {
  const given = Object.entries(fields).filter(([, value]) => ![undefined, null, '', false].includes(value));
  return given.length ? `?${new URLSearchParams(given)}` : '';
}

export async function send(method, where, body) {
  let response;
  try {
    // The page's URL may contain credentials, which fetch rejects, so the base is rebuilt without them.
    const url = new URL(`api/v1${where}`, location.origin + location.pathname);
    response = await fetch(url, { method, body: body && JSON.stringify(body), signal: AbortSignal.timeout(30_000) });
  } catch {
    throw new Error('The broker cannot be reached. Is it running?');
  }
  const answer = await response.json().catch(() => ({ message: `The answer was ${response.status}, and not the broker's.` }));
  if (!response.ok) {
    throw Object.assign(new Error(answer.message), { status: response.status });
  }
  return answer;
}

export const get = (where, fields = {}) => send('GET', where + queryOf(fields));
