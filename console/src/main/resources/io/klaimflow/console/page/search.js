// The instances that began with a value.
import { h } from './dom.js';
import { link } from './page.js';
import { code, codeLine, empty, panel, stateTag } from './parts.js';
import { Reading } from './reading.js';
import { moment } from './words.js';

const found = new Reading('find');

export function load({ route }, forced) {
  found.load({ value: route.value }, forced);
}

export function render({ route }) {
  return panel('list', `Instances that began with ${route.value ?? ''}`, null, found.render({ value: route.value }, ({ items, hasMore, limits }) => [
    items.length > 0
      ? h('ol.scroll', {}, items.map(result))
      : empty('No recorded instance began with that', 'The search is for a whole value: a by key, or a field of a starting tuple.'),
    h('footer.limits', {}, hasMore && h('p', {}, `These are the newest ${items.length}; klaim find lists more.`), limits.map(text => h('p', {}, text))),
  ]));
}

const result = it => h('li', { key: it.id }, h('a.result', { href: link('instance', { id: it.id, program: it.program }) },
  stateTag(it.state),
  h('div', {}, code(it.tuple), codeLine(it.at, it.at.action), h('p.facts', {}, `${it.program} · started ${moment(it.startedMillis)}`))));
