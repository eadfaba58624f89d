// The only way from the console to the broker.

/** A tag for paths: path`/topics/${name}` keeps the name one step, whatever it holds. */
export const path = (parts, ...names) => String.raw(parts, ...names.map(encodeURIComponent));

/** Leaves out the fields that are empty. */
export function queryOf(fields) {
  const given = Object.entries(fields).filter(([, value]) => ![undefined, null, '', false].includes(value));
  return given.length ? `?${new URLSearchParams(given)}` : '';
}

export async function send(method, where, body) {
  let response;
  try {
    // Without a login that the address bar may have, which fetch refuses.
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
