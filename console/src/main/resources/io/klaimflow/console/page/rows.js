// A waiting instance, a call or a dead letter, and what can be done to one or to many. Every action names its rows before it is made.
import { get, post } from './api.js';
import { h } from './dom.js';
import { act, ask, link, show, toast } from './page.js';
import { bindings, code, codeLine, isCut } from './parts.js';
import { counted, moment, number, span } from './words.js';

export const KINDS = {
  waiting: {
    title: 'Waiting instances',
    noun: 'waiting instance',
    counted: 'waiting',
    nothing: ['Nothing is waiting', 'An instance waits here for a tuple or a timer. It is a row in the store, and costs no thread.'],
    actions: [{
      path: 'waiting/cancel', verb: 'Cancel', danger: true, yes: 'Cancel the wait', done: many => `Cancelled ${many}.`,
      text: 'A cancelled instance becomes a dead letter, and no else or catch runs. Retrying the letter starts the wait anew.',
    }],
  },
  calls: {
    title: 'Calls',
    noun: 'call',
    counted: 'calling',
    nothing: ['No call is under way', 'A call of a service is here from its request until its reply, through all of its attempts.'],
    actions: [{
      path: 'calls/retry', verb: 'Retry', needsRetry: true, yes: 'Retry now', done: many => `Made ${many} due now.`,
      text: 'The next attempt comes forward, with the same idempotency key.',
    }, {
      path: 'calls/cancel', verb: 'Cancel', danger: true, yes: 'Cancel the call', done: many => `Cancelled ${many}.`,
      text: 'A cancelled call becomes a dead letter, and no catch runs. The service may have acted on an earlier attempt.',
    }],
  },
  dead: {
    title: 'Dead letters',
    noun: 'dead letter',
    counted: 'dead',
    nothing: ['No dead letters', 'An instance that an error stops is kept here, with its bindings, until it is retried or dropped.'],
    actions: [{
      path: 'dead/retry', verb: 'Retry', needsRetry: true, yes: 'Retry',
      done: many => `Queued ${many} for the program. One that fails again comes back marked, in the first group.`,
      text: 'An instance goes on from the action that failed. If it is in doubt, that may repeat the action’s effect.',
      options: { latest: 'Go on in the program’s newest text', 'new-key': 'Give a service call a new idempotency key' },
    }, {
      path: 'dead/drop', verb: 'Drop', danger: true, yes: 'Drop', done: many => `Dropped ${many}.`,
      text: 'A dropped instance is gone for good, and so is what it has taken.',
    }],
  },
};

const brief = item => [item.cause && h('p.cause', {}, item.cause), codeLine(item, item.action), bindings(item.bindings)];

async function confirm(kind, action, which, count, first) {
  const { noun } = KINDS[kind];
  const options = await ask({
    ...action,
    title: `${action.verb} ${counted(count, noun)}?`,
    body: h('ol.named', {}, first.map(item => h('li', {}, brief(item))), count > first.length && h('li', {}, `and ${number(count - first.length)} more`)),
  });
  if (options) act(action.path, { ...which, ...options }, done => action.done(counted(done, noun)));
}

async function confirmMany(kind, action, filter) {
  try {
    const { selection, count, first } = await post(`${kind}/select`, filter);
    if (count === 0) toast('None is left there.', 'bad');
    else await confirm(kind, action, { selection }, count, first);
  } catch (error) {
    toast(error.message, 'bad');
  }
}

const button = (action, label, onclick) => h('button', { class: [action.verb.toLowerCase(), action.danger && 'danger'].filter(Boolean).join(' '), onclick }, `${label}…`);

export const groupButtons = (kind, filter, scope = 'these') => h('div.buttons', {},
  KINDS[kind].actions.map(action => button(action, `${action.verb} ${scope}`, () => confirmMany(kind, action, filter))));

async function open(kind, item) {
  try {
    const whole = await get(`${kind}/whole`, { id: item.id });
    show(`Id ${item.id}`, [brief(whole), whole.awaited.map(awaited)]);
  } catch (error) {
    toast(error.message, 'bad');
  }
}

const awaited = ({ template, space }) => code(`${template}@${space}`);

const due = (millis, now) => `${moment(millis)} (${millis > now ? `in ${span(millis - now)}` : 'due'})`;

function facts(kind, item, now) {
  return {
    waiting: () => [`waiting for ${span(now - item.sinceMillis)}`, item.dueMillis != null && `deadline ${due(item.dueMillis, now)}`],
    calls: () => [counted(item.tries, 'failed attempt'), item.dueMillis == null ? 'an attempt is in flight' : `next try ${due(item.dueMillis, now)}`],
    dead: () => [`died ${moment(item.sinceMillis)}`, item.held > 0 && `holds up ${counted(item.held, 'tuple')} with its key`],
  }[kind]().filter(Boolean);
}

export function row(kind, item, now, linksToHistory) {
  const texts = [item.cause, ...Object.values(item.bindings), ...item.awaited.map(it => it.template)];
  return h('li.row', { key: item.id },
    h('div', {},
      brief(item),
      item.awaited.length > 0 && h('p.facts', {}, 'Waits for', item.awaited.map(awaited)),
      h('p.facts', {},
        h('span', {}, [`Id ${item.id}`, ...facts(kind, item, now)].join(' · ')),
        kind === 'dead' && item.tries > 0 && h('span.tag.failed', {}, `retried ${counted(item.tries, 'time')}, and failed again`),
        item.inDoubt && h('span.tag.skipped', {}, 'in doubt: the action may have taken effect'),
        linksToHistory && item.instance && h('a.history', { href: link('instance', { id: item.instance }) }, 'History'),
        texts.some(isCut) && h('button.link', { onclick: () => open(kind, item) }, 'Open in full'))),
    h('div.buttons', {}, KINDS[kind].actions.filter(action => item.canRetry || !action.needsRetry)
      .map(action => button(action, action.verb, () => confirm(kind, action, { id: item.id }, 1, [item])))));
}
