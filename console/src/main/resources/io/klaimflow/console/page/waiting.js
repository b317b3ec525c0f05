// A program's waiting instances, and cancelling them.
import { h } from './dom.js';
import { act, ask, link } from './page.js';
import { Pager } from './pager.js';
import { bindings, code, codeLine, empty, panel } from './parts.js';
import { counted, number, span } from './words.js';

const pager = new Pager('waiting');

export function load({ program, route }, forced) {
  if (program) pager.load({ program: program.name, line: route.line }, forced);
}

export function render({ program, route, overview }) {
  const nothing = empty('Nothing is waiting', 'An instance waits here for a tuple or a timer. It is a row in the store, and costs no thread.');
  if (!program) return nothing;
  const { line } = route;
  const many = line ? program.waitingByLine[line] ?? 0 : program.waiting;
  const filter = (label, own) => h('a.chip', { key: own, href: link('waiting', { line: own }), 'aria-current': own === line && 'page' }, label);
  return panel('list', 'Waiting instances', [
    (program.waiting > 0 || line) && filter('All lines', undefined),
    Object.entries(program.waitingByLine).map(([own, count]) => filter(`Line ${own} · ${number(count)}`, own)),
    many > 0 && h('button.danger', { onclick: () => cancel({ all: true, program: program.name, line }, line ? `all that wait at line ${line}` : 'all that wait') }, 'Cancel all…'),
  ], pager.render(instances => table(instances, program, overview.atMillis), nothing));
}

function table(instances, program, now) {
  return h('div.scroll', {}, h('table', {},
    h('thead', {}, h('tr', {}, h('th.id', {}, 'Id'), ['Action', 'Waits for', 'Bindings', 'Waited', 'Deadline'].map(name => h('th', {}, name)), h('td'))),
    h('tbody', {}, instances.map(it => h('tr', { key: it.id },
      h('td.id', {}, it.id),
      h('td', {}, codeLine(it, it.action), it.text !== program.text && h('span.tag', {}, 'earlier text')),
      h('td', {}, it.template ? code(`${it.template}@${it.space}`) : 'its timer'),
      h('td', {}, bindings(it.bindings)),
      h('td.time', {}, span(now - it.sinceMillis)),
      h('td.time', {}, it.deadlineMillis == null ? 'none' : it.deadlineMillis > now ? `in ${span(it.deadlineMillis - now)}` : 'due'),
      h('td.buttons', {}, h('button', { 'aria-label': `Cancel instance ${it.id}`, onclick: () => cancel({ id: it.id }, `instance ${it.id}`) }, 'Cancel…')))))));
}

async function cancel(which, what) {
  const text = 'A cancelled instance becomes a dead letter, and no else or catch runs. Retrying the letter starts the wait anew.';
  if (await ask({ title: `Cancel ${what}?`, text, yes: 'Cancel the wait', danger: true })) {
    act('waiting/cancel', which, done => `Cancelled ${counted(done, 'instance')}.`);
  }
}
