// Recent attempts, by batch: the newest batch first, and its attempts in the order they happened.
import { h } from './dom.js';
import { code } from './parts.js';
import { flowTitle } from './stages.js';
import { clock, number } from './words.js';

const BATCHES_SHOWN = 25;
const SIGNS = { done: '✓', dead: '†', skipped: '↷', failed: '✕', undone: '↶' };
const MEANINGS = {
  done: 'handled and committed',
  dead: 'ended as a dead letter',
  skipped: 'done by an earlier attempt',
  failed: 'where the attempt broke off',
  undone: 'handled, but rolled back',
};

const isNotable = attempt => attempt.replay || attempt.outcome === 'failed' || attempt.groups.some(group => group.outcome === 'dead');
const sign = outcome => h('span.sign', { role: 'img', 'aria-label': outcome }, SIGNS[outcome]);

export const legend = h('p.legend', {}, Object.keys(SIGNS).map(outcome =>
  h('span', { class: outcome, title: MEANINGS[outcome] }, h('span.sign', { 'aria-hidden': true }, SIGNS[outcome]), outcome)));

export function batches(program, attempts, onlyNotable) {
  const names = new Map(program.flows.flatMap(flow => flow.stages.map((stage, nth) =>
    [stage.id, flow.stages.length > 1 ? `${flowTitle(flow)}, stage ${nth + 1}` : flowTitle(flow)])));
  return [...Map.groupBy(attempts, ({ flow, lane, txid }) => `${flow} ${lane} ${txid}`)]
    .filter(([, own]) => !onlyNotable || own.some(isNotable))
    .sort(([, one], [, other]) => other.at(-1).at - one.at(-1).at)
    .slice(0, BATCHES_SHOWN)
    .map(([key, own]) => h('li.batch', { key },
      h('h3', {}, `Batch ${number(own[0].txid)}`, h('small', {}, `lane ${own[0].lane} · ${clock(own[0].at)}`)),
      h('ol', {}, own.map(attempt => row(attempt, names.get(attempt.stage) ?? 'A stage of an earlier plan')))));
}

function row(attempt, name) {
  return h('li.attempt', { key: attempt.id, class: attempt.outcome },
    h('div.attempt-head', {},
      h('b.verdict', {}, attempt.outcome),
      h('span.name', {}, name),
      attempt.replay && h('span.tag', {}, 'replay'),
      h('small', { title: 'The stage’s progress row afterwards' }, `txid ${number(attempt.progressTxid)}, done ${number(attempt.progressDone)}`)),
    h('div.tuples', {}, attempt.groups.map(({ outcome, count, first, ends = [] }) => [
      first.map((tuple, nth) => h('div.turn', {},
        h('span.tuple', { class: outcome, title: MEANINGS[outcome] }, sign(outcome), tuple || 'no bindings'),
        ends[nth] && (outcome === 'dead' ? h('span.cause', {}, ends[nth]) : code(ends[nth])))),
      count > first.length && h('span.more', { class: outcome }, `and ${number(count - first.length)} more ${outcome}`),
    ])),
    attempt.cause && h('p.cause', {}, 'Cause: ', attempt.cause));
}


