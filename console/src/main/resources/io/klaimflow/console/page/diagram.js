// A program's localities, and its steps nested as they branch. Branches stand side by side where there is room.
import { h } from './dom.js';
import { link } from './page.js';
import { codeLine, marks } from './parts.js';
import { count } from './words.js';

const TOWARDS = { take: 'from', read: 'reads', put: 'to', call: 'calls', move: 'moves to', choice: 'looks in', loop: 'over' };

export function diagram({ places, processes }, program, spaces) {
  return h('div.diagram', {},
    h('div.places', {}, places.map(it => place(it, spaces))),
    processes.length === 0 && h('p.loading', {}, 'This program has no steps, or too many to draw.'),
    processes.map(process => h('div.process', {}, h('h3', {}, process.label), sequence(process.nodes, program))));
}

function place({ name, kind }, spaces) {
  const own = kind === 'sql' ? spaces.filter(space => space.name === name) : [];
  if (own.length === 0) return h('span.locality.outside', {}, h('b', {}, name), h('small', {}, kind));
  return own.map(space => h('a.locality', { href: link('spaces', { space: name, site: space.site }) },
    h('b', {}, name), h('small', {}, count(space.tuples), space.site !== 'default' && ` at ${space.site}`)));
}

function sequence(nodes, program) {
  return h('ol.sequence', {}, nodes.length === 0 ? h('li.nothing', {}, 'nothing') : nodes.map(it => node(it, program)));
}

function node(it, program) {
  return h('li.node', { class: it.kind },
    h('div.box', {},
      codeLine(it, it.source),
      // A named locality is in the action itself.
      it.places.length > 0 && (it.places.length > 1 || it.kind === 'move')
        && h('p.facts', {}, TOWARDS[it.kind], it.places.length > 1 && ' one of', it.places.map(name => h('span.tag', {}, name))),
      !it.file && marks(program, it.line)),
    it.branches.length > 0 && h('div.branches', {}, it.branches.map(branch =>
      h('div.branch', {}, h('h4', {}, branch.label), sequence(branch.nodes, program)))));
}
