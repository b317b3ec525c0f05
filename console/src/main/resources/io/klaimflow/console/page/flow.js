// The main view: a program's chart and diagram, beside its source, its stages and their recent attempts.
import { batches, legend } from './attempts.js';
import { chart } from './chart.js';
import { diagram } from './diagram.js';
import { h } from './dom.js';
import { redraw } from './page.js';
import { empty, listing, marks, panel } from './parts.js';
import { Reading } from './reading.js';
import { stages } from './stages.js';

const source = new Reading('source', true);
const attempts = new Reading('attempts');
const recent = new Reading('recent');

let onlyNotable = false;
const focus = {
  selected: null,
  toggle(stage) {
    focus.selected = focus.selected === stage.id ? null : stage.id;
    redraw();
  },
};

export function load({ program }, forced) {
  source.load({ program: program.name, text: program.text });
  attempts.load({ program: program.name }, forced);
  recent.load({ program: program.name }, forced);
}

export function render({ program, overview }) {
  const own = { program: program.name };
  const text = { ...own, text: program.text };
  const selected = program.flows.flatMap(flow => flow.stages).find(stage => stage.id === focus.selected);
  const isLit = line => selected?.actions.some(action => !action.file && action.line === line) && 'lit';
  return h('div.workbench', {},
    h('div.column', {},
      h('section.panel', { 'aria-label': 'Recent throughput and backlog' }, recent.render(own, ({ items }) => chart(items))),
      panel('topology', 'Diagram', null, source.render(text, answer => diagram(answer.diagram, program, overview.spaces)))),
    h('div.column', {},
      panel('source', 'Source', null, source.render(text, answer =>
        h('div.scroll', { tabindex: 0, role: 'group', 'aria-label': 'The program’s text' }, listing(answer.source, isLit, line => marks(program, line))))),
      panel('stages', 'Stages', null, stages(program, focus)),
      panel('attempts', 'Attempts', [
        selected && h('button', { 'aria-pressed': true, onclick: () => focus.toggle(selected) }, 'One stage ✕'),
        h('button', { key: 'notable', 'aria-pressed': onlyNotable, onclick() { onlyNotable = !onlyNotable; redraw(); } }, 'Only failures and replays'),
      ], attempts.render(own, ({ items }) => recentBatches(program, items, selected)), legend)));
}

function recentBatches(program, items, stage) {
  const all = items.map(({ id, attempt }) => ({ id, ...attempt })).sort((one, other) => one.at - other.at);
  const shown = batches(program, all.filter(attempt => !stage || attempt.stage === stage.id), onlyNotable);
  return h('div.scroll', { tabindex: 0, role: 'group', 'aria-label': 'Recent batches' }, shown.length > 0
    ? h('ol', {}, shown)
    : onlyNotable
      ? empty('No batch has failed or been replayed', 'Failed calls are under Calls, and failed instances under Dead letters.')
      : empty('No attempts yet', 'Batches appear here as the stages work on them.'));
}
