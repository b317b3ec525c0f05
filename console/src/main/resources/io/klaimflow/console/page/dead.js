// A program's dead letters, and retrying or dropping them.
import { loadSource, sourceOf } from './api.js';
import { h } from './dom.js';
import { act, ask } from './page.js';
import { Pager } from './pager.js';
import { bindings, codeLine, empty, panel } from './parts.js';
import { counted, span } from './words.js';

const LINE_SHOWN = 400;

// A letter is worth showing even if its text is out of reach.
const pager = new Pager('dead', letter => loadSource(letter.program, letter.text).catch(() => {}));

export function load({ program }, forced) {
  if (program) pager.load({ program: program.name }, forced);
}

export function render({ program, overview }) {
  const nothing = empty('No dead letters', 'An instance that an error stops is kept here, with its bindings, until it is retried or dropped.');
  if (!program) return nothing;
  const all = { all: true, program: program.name };
  return panel('list', 'Dead letters', program.dead > 0 && [
    h('button', { onclick: () => askToRetry(all, 'all dead letters') }, 'Retry all…'),
    h('button.danger', { onclick: () => drop(all, 'all dead letters') }, 'Drop all…'),
  ], pager.render(letters => h('ol.scroll', {}, letters.map(letter => item(letter, program, overview.atMillis))), nothing));
}

function item(letter, program, now) {
  const which = { id: letter.id };
  const what = `dead letter ${letter.id}`;
  const line = !letter.file && sourceOf(letter.text).split('\n')[letter.line - 1]?.trim().slice(0, LINE_SHOWN);
  return h('li.letter', { key: letter.id },
    h('div', {},
      h('h3', {}, letter.cause),
      codeLine(letter, line || letter.action),
      bindings(letter.refused == null ? letter.bindings : { input: letter.refused }),
      h('p', {},
        `Id ${letter.id} · ${span(now - letter.atMillis)} ago`,
        letter.inDoubt && h('span.tag.skipped', {}, 'in doubt: the action may have taken effect'),
        letter.text !== program.text && h('span.tag', {}, 'earlier text'))),
    h('div.buttons', {},
      letter.refused == null && [
        h('button.primary', { 'aria-label': `Retry ${what}`, onclick: () => (letter.inDoubt ? askToRetry(which, what) : retry(which)) }, 'Retry'),
        h('button', { 'aria-label': `Retry with options ${what}`, onclick: () => askToRetry(which, what) }, 'Retry with…'),
      ],
      h('button.danger', { 'aria-label': `Drop ${what}`, onclick: () => drop(which, what) }, 'Drop…')));
}

const retry = which => act('dead/retry', which, done => `Queued ${counted(done, 'dead letter')} for the running program, or its next run.`);

async function askToRetry(which, what) {
  const options = await ask({
    title: `Retry ${what}?`,
    text: 'An instance goes on from the action that failed. If it is in doubt, that may repeat the action’s effect.',
    yes: 'Retry',
    options: { latest: 'Go on in the program’s newest text', 'new-key': 'Give a service call a new idempotency key' },
  });
  if (options) retry({ ...which, ...options });
}

async function drop(which, what) {
  if (await ask({ title: `Drop ${what}?`, text: 'A dropped instance is gone for good, and so is what it has taken.', yes: 'Drop', danger: true })) {
    act('dead/drop', which, done => `Dropped ${counted(done, 'dead letter')}.`);
  }
}
