// Renders keys, values and headers as text, JSON or hex.
import { html } from './lib/lit-html.js';
import { faint } from './parts.js';

export const FORMATS = [['', 'Best fit'], ['text', 'Text'], ['json', 'JSON'], ['hex', 'Hex']];

const rawOf = bytes =>
  bytes.text === undefined ? Uint8Array.from(atob(bytes.base64), letter => letter.charCodeAt(0)) : new TextEncoder().encode(bytes.text);
const textOf = bytes => bytes.text ?? new TextDecoder().decode(rawOf(bytes));
const hexOf = raw => Array.from(raw, byte => byte.toString(16).padStart(2, '0')).join(' ');

function hexDump(raw) {
  return Array.from({ length: Math.ceil(raw.length / 16) }, (unused, line) => {
    const row = raw.subarray(16 * line, 16 * line + 16);
    const letters = String.fromCharCode(...row.map(byte => (byte >= 32 && byte < 127 ? byte : 46)));
    return `${(16 * line).toString(16).padStart(8, '0')}  ${hexOf(row).padEnd(47)}  ${letters}`;
  }).join('\n');
}

/** Returns JSON text indented, or null if it is not JSON. Only whitespace changes, because parsing and printing would round large numbers. */
function indented(text) {
  try {
    JSON.parse(text);
  } catch {
    return null;
  }
  let depth = 0;
  const lineBreak = change => `\n${'  '.repeat(Math.min(40, (depth += change)))}`;
  const layOut = { ',': () => `,${lineBreak(0)}`, ':': () => ': ', '{': () => `{${lineBreak(1)}`, '[': () => `[${lineBreak(1)}`,
    '}': () => `${lineBreak(-1)}}`, ']': () => `${lineBreak(-1)}]` };
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|\s+|[,:{}[\]]/g, token => layOut[token]?.() ?? token.trim());
}

const isHex = (bytes, format) => format === 'hex' || (!format && bytes.text === undefined);
const absent = bytes => (!bytes ? faint('null') : bytes.sizeBytes === 0 && faint('empty'));

/** Renders the beginning of a key or a value, for a table cell. */
export const preview = (bytes, format) => absent(bytes) || html`<code class=${format === 'json' ? 'spread' : 'line'}>${
  isHex(bytes, format) ? hexOf(rawOf(bytes).subarray(0, 100)) : (format === 'json' && indented(textOf(bytes))) || textOf(bytes)}${
  bytes.isCut ? '…' : ''}</code>`;

export const whole = (bytes, format) => absent(bytes) || html`<pre tabindex="0" class=${isHex(bytes, format) ? 'hex' : ''}>${
  isHex(bytes, format) ? hexDump(rawOf(bytes)) : (format !== 'text' && indented(textOf(bytes))) || textOf(bytes)}</pre>`;
