// A program's flows. Each is a column of stages, with what a stage takes on its left and what it puts on its right.
import { h } from './dom.js';
import { link } from './page.js';
import { codeLine } from './parts.js';
import { isMoving, ratesOf } from './rates.js';
import { count, counted, number, rate, short } from './words.js';

/** The distance between two places, as in the style sheet. */
const PITCH = 52;
const WIRE = 36;
const LANES_SHOWN = 4;

/** @param focus the selected stage, and what to tell of pointing at one and of choosing one */
export function diagram(program, spaces, attempts, focus) {
  return program.flows.filter(isWorthShowing).map(flow => h('div.flow', { key: flow.id },
    h('h3', {}, title(flow)),
    flow.stages.map((stage, nth) => [
      nth > 0 && handover(stage),
      h('div.stage-row', { key: stage.id, class: isMoving(stage) && 'moving' },
        places(stage.links.filter(it => it.verb !== 'out'), spaces, true),
        card(flow, stage, attempts.filter(attempt => attempt.stage === stage.id), focus),
        places(stage.links.filter(it => it.verb === 'out'), spaces, false)),
    ])));
}

/** Every site has a flow for instances that resume there, which many programs never use. */
function isWorthShowing({ stages }) {
  return stages.some(stage => stage.actions.length || stage.backlog?.value || stage.progress.some(lane => lane.txid));
}

function title({ kind, locality, stages: [source] }) {
  return {
    TRIGGER: `Trigger at line ${source.actions[0]?.line}`,
    FEED: `Triggers on ${locality}`,
    CALLS: `Calls of ${locality}`,
    RESUME: `Instances that start or resume at ${source.site}`,
  }[kind];
}

function handover(stage) {
  return h('svg.handover', { key: stage.id, class: isMoving(stage) && 'moving', width: 16, height: 26, 'aria-hidden': true },
    h('path.wire', { d: 'M8 0V19' }), h('path.tip', { d: 'M2 17L8 26L14 17Z' }));
}

function places(links, spaces, inward) {
  const height = links.length * PITCH;
  const wires = links.map(({ verb }, nth) => {
    const [from, to] = inward ? [(nth + 0.5) * PITCH, height / 2] : [height / 2, (nth + 0.5) * PITCH];
    return [
      h('path.wire', { class: verb, d: `M0 ${from}C${WIRE / 2} ${from} ${WIRE / 4} ${to} ${WIRE - 7} ${to}` }),
      h('path.tip', { d: `M${WIRE - 8} ${to - 4}l8 4l-8 4Z` }),
    ];
  });
  return h('div.places', { class: inward ? 'inward' : 'outward' },
    h('div', {}, links.map(it => place(it, spaces))),
    h('svg', { width: WIRE, height, 'aria-hidden': true }, wires));
}

function place({ verb, locality, kind, site }, spaces) {
  const named = kind === 'sql' ? spaces.filter(space => space.name === locality) : [];
  const space = named.find(it => it.site === site) ?? named[0];
  const label = [h('b', {}, locality), h('small', {}, space ? count(space.tuples) : kind, verb === 'read' && ' · read')];
  return space
    ? h('a.locality', { href: link('spaces', { space: locality, site: space.site }), title: `${verb} at ${locality}` }, label)
    : h('span.locality.outside', { title: `${verb} at ${locality}` }, label);
}

function card(flow, stage, attempts, focus) {
  const point = () => focus.point(stage);
  const leave = () => focus.point(null);
  const selected = focus.selected === stage.id;
  return h('article.stage', { class: selected && 'selected', onpointerenter: point, onpointerleave: leave },
    h('button.stage-head', { 'aria-pressed': selected, title: 'Show only this stage’s attempts', onclick: () => focus.toggle(stage), onfocus: point, onblur: leave },
      h('b', {}, stage.source ? 'Source' : 'Stage'),
      h('span', {}, stage.id.slice(0, 8), ' at ', stage.site),
      stage.guarantee !== 'exactly-once' && h('span.tag', {}, stage.guarantee),
      h('span.ticks', { 'aria-hidden': true }, attempts.slice(-12).map(attempt => h('i', { class: attempt.outcome })))),
    h('div.actions', {},
      stage.actions.map(action => codeLine(action, action.source)),
      stage.actions.length === 0 && h('p', {}, stage.general ? 'Any action at this site' : 'Passes the instances on')),
    h('dl', {},
      figure('Backlog', backlog(stage), stage.backlog?.value > 0 && 'behind'),
      figure('Rate', [rate(ratesOf(stage).at(-1)), sparkline(ratesOf(stage))]),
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

function sparkline(rates) {
  const top = Math.max(...rates);
  const points = rates.map((value, nth) => `${(48 * nth) / (rates.length - 1)} ${15 - (14 * value) / top}`);
  return top > 0 && rates.length > 2 && h('svg.spark', { width: 48, height: 16, 'aria-hidden': true }, h('path', { d: `M${points.join('L')}` }));
}

function totals({ tuples = 0, failures, replays, 'dead letters': dead }) {
  return h('p.totals', {},
    h('span', {}, `${short(tuples)} handled`),
    failures && h('span.failed', {}, counted(failures, 'failure')),
    replays && h('span.skipped', {}, counted(replays, 'replay')),
    dead && h('span.failed', {}, `${short(dead)} died here`));
}
