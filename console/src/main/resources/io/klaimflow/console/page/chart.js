// A program's recent throughput and backlog, each on its own scale from zero.
import { h } from './dom.js';
import { clock, rate, short } from './words.js';

const WIDTH = 600;
const HEIGHT = 60;
const SHORTEST_MILLIS = 60_000;

export function chart(samples) {
  const rates = samples.slice(1).map((sample, nth) => ({
    at: sample.atMillis,
    value: Math.max(0, (1000 * (sample.handled - samples[nth].handled)) / (sample.atMillis - samples[nth].atMillis)),
  }));
  const to = samples.at(-1)?.atMillis ?? Date.now();
  const from = Math.min(samples[0]?.atMillis ?? to, to - SHORTEST_MILLIS);
  return h('div.charts', {},
    plot('Throughput', rates, rate, from, to),
    plot('Backlog', samples.map(sample => ({ at: sample.atMillis, value: sample.backlog })), short, from, to));
}

function plot(title, points, spell, from, to) {
  const top = Math.max(0, ...points.map(point => point.value));
  const places = points.map(({ at, value }) => [(WIDTH * (at - from)) / (to - from), HEIGHT - 1 - ((HEIGHT - 3) * value) / (top || 1)]);
  return h('figure.plot', {},
    h('figcaption', {}, title, h('b', {}, points.length > 0 ? spell(points.at(-1).value) : '–'), top > 0 && h('small', {}, `peak ${spell(top)}`)),
    h('svg', { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: 'none', 'aria-hidden': true }, places.length > 1 && [
      h('path.area', { d: `M${places[0][0]} ${HEIGHT}L${places.join('L')}V${HEIGHT}Z` }),
      h('path.curve', { d: `M${places.join('L')}` }),
    ]),
    h('p', {}, h('small', {}, clock(from)), h('small', {}, clock(to))));
}
