// How numbers and times read.

const whole = new Intl.NumberFormat('en');
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export const number = value => whole.format(value);
export const short = value => (value < 10_000 ? number(value) : compact.format(value));
export const rate = perSecond => `${compact.format(perSecond < 10 ? perSecond.toFixed(1) : Math.round(perSecond))}/s`;
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? '' : noun.endsWith('ch') ? 'es' : 's'}`;
export const clock = millis => new Date(millis).toLocaleTimeString('en-GB');
export const moment = millis => new Date(millis).toLocaleString('en-GB', {
  day: 'numeric', month: 'short', year: 'numeric', hour: '2-digit', minute: '2-digit', second: '2-digit', timeZoneName: 'short',
});

/** A number from the server that may be an estimate or a lower bound. */
export function count({ value, precision }) {
  return { EXACT: number(value), ABOUT: `≈${short(value)}`, AT_LEAST: `${number(value)}+` }[precision];
}

/** To its two largest units. */
export function span(millis) {
  const s = Math.max(0, Math.floor(millis / 1000));
  const parts = [[Math.floor(s / 86400), 'd'], [Math.floor(s / 3600) % 24, 'h'], [Math.floor(s / 60) % 60, 'm'], [s % 60, 's']];
  const first = parts.findIndex(([amount]) => amount > 0);
  return first < 0 ? '0s' : parts.slice(first, first + 2).map(part => part.join('')).join(' ');
}
