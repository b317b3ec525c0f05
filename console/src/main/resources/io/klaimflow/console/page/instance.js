// One instance: where it is, and its timeline beside its source.
import { h } from './dom.js';
import { redraw } from './page.js';
import { code, listing, panel, stateTag } from './parts.js';
import { Reading } from './reading.js';
import { row } from './rows.js';
import { moment } from './words.js';

const MOODS = { died: 'failed', error: 'failed', attempt: 'failed', cancelled: 'skipped', timer: 'skipped', dropped: 'skipped', retried: 'skipped', put: 'done', deleted: 'done', replied: 'done' };
const WITH_VALUES = new Set(['started', 'key', 'matched', 'put', 'child', 'called', 'replied', 'branch']);

const story = new Reading('history');
const source = new Reading('source', true);

/** The event that was last clicked, whose text and line the source shows. */
let chosen = {};

/** Instances finish on the text that they began with, but a proc is called in the newest. */
function focus({ instance, events }) {
  return (chosen.id === instance.id && events[chosen.nth]) || (instance.at.text ? instance.at : events.at(-1)) || instance.at;
}

function loadSource(id) {
  const answer = story.answer({ id });
  if (answer && focus(answer).text) source.load({ program: answer.instance.program, text: focus(answer).text });
}

export async function load({ route }, forced) {
  await story.load({ id: route.id }, forced);
  loadSource(route.id);
}

export function render({ route, overview }) {
  return story.render({ id: route.id }, answer => {
    const { instance, events, rows } = answer;
    const at = focus(answer);
    const passed = new Set(events.filter(event => event.text === at.text && !event.file).map(event => event.line));
    const mood = line => (!at.file && line === at.line ? 'lit' : passed.has(line) && 'passed');
    return h('div.story', {},
      panel('timeline', `Instance ${instance.id} of ${instance.program}`, stateTag(instance.state),
        h('div.scroll', {},
          h('ol.events', {}, events.map((event, nth) => happening(event, nth === 0 || moment(event.atMillis) !== moment(events[nth - 1].atMillis), event === at, () => {
            chosen = { id: instance.id, nth };
            loadSource(instance.id);
            redraw();
          }))),
          h('ol.now', {}, Object.entries(rows).map(([kind, items]) => items.map(item => row(kind, item, overview.atMillis, false)))))),
      panel('source', 'Source', null, source.render({ program: instance.program, text: at.text }, ({ source: text }) =>
        h('div.scroll', { tabindex: 0 }, listing(text, mood)))));
  });
}

function happening(event, isNewTime, isChosen, onclick) {
  return h('li.event', { class: [MOODS[event.kind], isChosen && 'chosen'].filter(Boolean).join(' '), onclick },
    isNewTime && h('time', {}, moment(event.atMillis)),
    h('div.what', {}, h('b', {}, event.kind), h('button.link', { title: 'Show in the source' }, `line ${event.line}${event.file ? ` of ${event.file}` : ''}`), code(event.action)),
    event.detail && h('p.detail', {}, WITH_VALUES.has(event.kind) ? code(event.detail) : event.detail));
}
