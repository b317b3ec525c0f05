// The keys that tuples are waiting for.
import { h } from './dom.js';
import { link } from './page.js';
import { Pager } from './pager.js';
import { code, empty, panel } from './parts.js';
import { number } from './words.js';

const pager = new Pager('held');

export function load({ program }, forced) {
  pager.load({ program: program.name }, forced);
}

export function render({ program }) {
  return panel('list', 'Keys with held tuples', null, pager.render({ program: program.name }, table,
    empty('No tuple is held', 'A tuple is held while an earlier instance with its by key has not ended.')));
}

function table(keys) {
  return h('div.scroll', {}, h('table', {},
    h('thead', {}, h('tr', {}, ['Key', 'Of', 'Held', 'Behind'].map(name => h('th', {}, name)))),
    h('tbody', {}, keys.map(it => h('tr', { key: it.id },
      h('td', {}, h('a.history', { href: link('find', { value: it.key }) }, code(it.key))),
      h('td', {}, it.locality),
      h('td', {}, number(it.held)),
      h('td', {}, it.isBlocked ? h('span.tag.failed', {}, 'a dead letter') : it.isTaken ? 'an instance' : 'nothing: it is next'))))));
}
