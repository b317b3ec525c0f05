// A program's flows, each a row of the stages that its batches pass through.
import { h } from './dom.js';
import { count, counted, number, short } from './words.js';

const LANES_SHOWN = 4;

export function flowTitle({ kind, locality, stages: [source] }) {
  return {
    TRIGGER: `Trigger at line ${source.actions[0]?.line}`,
    FEED: `Triggers on ${locality}`,
    CALLS: `Calls of ${locality}`,
    RESUME: `Instances that start or resume at ${source.site}`,
  }[kind];
}

/** Every site has a flow for instances that resume there, which many programs never use. */
function isWorthShowing({ stages }) {
  return stages.some(stage => stage.actions.length || stage.backlog?.value || stage.progress.some(lane => lane.txid));
}

/** @param focus the selected stage, and what to tell of choosing one */
export function stages(program, focus) {
  return program.flows.filter(isWorthShowing).map(flow => h('div.flow', { key: flow.id },
    h('h3', {}, flowTitle(flow)),
    h('div.cards', {}, flow.stages.map((stage, nth) => card(flow, stage, nth, focus)))));
}

function card(flow, stage, nth, focus) {
  const selected = focus.selected === stage.id;
  const lines = [...new Set(stage.actions.map(action => action.line))];
  return h('article.stage', { key: stage.id, class: selected && 'selected' },
    h('button.stage-head', { 'aria-pressed': selected, title: 'Show only this stage’s lines and attempts', onclick: () => focus.toggle(stage) },
      h('b', {}, `Stage ${nth + 1}`),
      h('span', {}, `at ${stage.site}`, lines.length > 0 && `, line${lines.length > 1 ? 's' : ''} ${lines.join(', ')}`),
      stage.guarantee !== 'exactly-once' && h('span.tag', {}, stage.guarantee)),
    h('dl', {},
      figure('Backlog', backlog(stage), stage.backlog?.value > 0 && 'behind'),
      flow.kind === 'CALLS' ? figure('Mean call', meanCall(stage.totals)) : figure('Progress', progress(stage.progress))),
    totals(stage.totals));
}

const figure = (name, value, mood) => h('div', { class: mood }, h('dt', {}, name), h('dd', {}, value));

function backlog({ source, backlog: before }) {
  if (before == null) return 'unknown';
  return source || before.value === 0 ? count(before) : counted(before.value, 'batch');
}

function progress(lanes) {
  if (lanes.length === 0) return 'unknown';
  return [
    lanes.slice(0, LANES_SHOWN).map(lane => h('div', { title: `Lane ${lane.lane}` },
      h('small', {}, 'txid '), number(lane.txid), h('small', {}, ' done '), number(lane.done))),
    lanes.length > LANES_SHOWN && h('small', {}, `and ${counted(lanes.length - LANES_SHOWN, 'more lane')}`),
  ];
}

function meanCall({ tuples = 0, failures = 0, 'call micros': micros }) {
  return micros ? `${number(Math.round(micros / 1000 / (tuples + failures)))} ms` : 'none yet';
}

function totals({ tuples = 0, failures, replays, 'dead letters': dead }) {
  return h('p.totals', {},
    h('span', {}, `${short(tuples)} handled`),
    failures && h('span.failed', {}, counted(failures, 'failure')),
    replays && h('span.skipped', {}, counted(replays, 'replay')),
    dead && h('span.failed', {}, `${short(dead)} died here`));
}
