// Formats numbers and times for display. An unknown value is shown as a dash.
const UNKNOWN = '–';
const exact = new Intl.NumberFormat('en');
const brief = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export const count = number => (number == null ? UNKNOWN : exact.format(number));
export const roughly = number => (number == null ? UNKNOWN : brief.format(number));
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

export function size(bytes) {
  if (bytes == null) {
    return UNKNOWN;
  }
  const step = Math.max(0, Math.min(4, Math.floor(Math.log10(bytes) / 3)));
  return `${Number((bytes / 1000 ** step).toPrecision(3))} ${['B', 'kB', 'MB', 'GB', 'TB'][step]}`;
}

export const duration = micros => (micros < 1e6 ? `${Number((micros / 1000).toPrecision(2))} ms` : `${(micros / 1e6).toFixed(1)} s`);

/** Formats a timestamp in the browser's time zone. A producer can set any number, so an invalid one is shown as it is. */
export function time(ms) {
  const local = new Date(ms - new Date(ms).getTimezoneOffset() * 60_000);
  return ms < 0 || Number.isNaN(local.getTime()) ? String(ms) : local.toISOString().replace('T', ' ').replace('Z', '');
}

export function ago(ms) {
  const seconds = Math.max(0, Math.round((Date.now() - ms) / 1000));
  const [length, unit] = [[86_400, 'd'], [3600, 'h'], [60, 'min'], [1, 's']].find(([each]) => seconds >= each) ?? [];
  return length ? `${Math.floor(seconds / length)} ${unit} ago` : 'just now';
}
