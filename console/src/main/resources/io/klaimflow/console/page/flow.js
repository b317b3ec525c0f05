// The main view: a program's source and recent attempts, beside its diagram.
import { get, loadSource, sourceOf } from './api.js';
import { batches, legend } from './attempts.js';
import { diagram } from './diagram.js';
import { h } from './dom.js';
import { link, redraw } from './page.js';
import { colouredLines, empty, panel } from './parts.js';
import { short } from './words.js';

let recent = { program: null, attempts: [] };
let listing = { key: null };
let onlyNotable = false;
let pointed = null;

const focus = {
  selected: null,
  point(stage) {
    pointed = stage?.id;
    redraw();
    const line = document.querySelector('.listing .lit');
    const box = line?.closest('.scroll');
    if (line && (line.offsetTop < box.scrollTop || line.offsetTop > box.scrollTop + box.clientHeight - 20)) box.scrollTop = line.offsetTop - 40;
  },
  toggle(stage) {
    focus.selected = focus.selected === stage.id ? null : stage.id;
    redraw();
  },
};

export async function load({ program }) {
  if (!program) return;
  const [{ items }] = await Promise.all([get('attempts', { program: program.name }), loadSource(program.name, program.text)]);
  recent = { program: program.name, attempts: items.map(({ id, attempt }) => ({ id, ...attempt })).sort((a, b) => a.at - b.at) };
}

export function render({ program, overview }) {
  if (!program) {
    return empty('No program has run here yet', 'It appears as soon as it starts, in this process, in another or on a cluster.', 'klaim run PROGRAM');
  }
  const stages = program.flows.flatMap(flow => flow.stages);
  const selected = stages.find(stage => stage.id === focus.selected);
  const lit = stages.find(stage => stage.id === pointed) ?? selected;
  const attempts = recent.program === program.name ? recent.attempts : [];
  const shown = batches(program, attempts.filter(attempt => !selected || attempt.stage === selected.id), onlyNotable);
  return h('div.workbench', {},
    panel('source', 'Source', null,
      h('div.scroll', { tabindex: 0, role: 'group', 'aria-label': 'The program’s text' }, source(program, lit))),
    panel('topology', 'Topology', null,
      h('div.scroll', {}, diagram(program, overview.spaces, attempts, focus))),
    panel('attempts', 'Attempts', [
      selected && h('button', { 'aria-pressed': true, onclick: () => focus.toggle(selected) }, `Stage ${selected.id.slice(0, 8)} ✕`),
      h('button', { key: 'notable', 'aria-pressed': onlyNotable, onclick() { onlyNotable = !onlyNotable; redraw(); } }, 'Only failures and replays'),
    ],
    h('div.scroll', { tabindex: 0, role: 'group', 'aria-label': 'Recent batches' }, shown.length > 0
      ? h('ol', {}, shown)
      : onlyNotable
        ? empty('No failures or replays', 'To see one, make a batch fail once:', 'klaim run PROGRAM --fail-at LINE:N')
        : empty('No attempts yet', 'Batches appear here as the stages work on them.')),
    legend));
}

/** The program's own file. A long text is costly to colour, so it is done only when something on it changes. */
function source(program, stage) {
  const lit = stage?.actions.filter(action => !action.file).map(action => action.line) ?? [];
  const text = sourceOf(program.text).split('\n#--- imported "')[0];
  const key = JSON.stringify([link('flow'), program.text, text.length, lit, program.waitingByLine, program.deadByLine]);
  if (listing.key !== key) {
    listing = {
      key,
      element: h('div.listing', {}, colouredLines(text.trimEnd()).map((tokens, index) => {
        const line = index + 1;
        const waiting = program.waitingByLine[line];
        const dead = program.deadByLine[line];
        return h('div.code-line', { class: lit.includes(line) && 'lit' },
          h('span.gutter', {}, line),
          h('code', {}, tokens),
          waiting && h('a.mark', { href: link('waiting', { line }) }, `${short(waiting)} waiting`),
          dead && h('a.mark.failed', { href: link('dead') }, `${short(dead)} dead`));
      })),
    };
  }
  return listing.element;
}
