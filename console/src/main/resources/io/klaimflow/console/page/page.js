// What all views share: the address, and ways to redraw, ask and act.
import { post, query } from './api.js';
import { h, patch } from './dom.js';

export const redraw = () => dispatchEvent(new Event('redraw'));
export const refresh = () => dispatchEvent(new Event('refresh'));

/** The view and its parameters, from an address such as #/dead?program=orders. */
export function route() {
  const [view, search] = location.hash.replace(/^#\/?/, '').split('?');
  return { ...Object.fromEntries(new URLSearchParams(search)), view: view || 'flow' };
}

/** The chosen program stays chosen. */
export const link = (view, parameters = {}) => `#/${view}${query({ program: route().program, ...parameters })}`;

let toasts = [];
let toastsMade = 0;

/** Each stays for its own time, so that none hides another's outcome. */
export function toast(message, kind = 'good') {
  const own = h('p', { class: kind, key: ++toastsMade }, message);
  const set = all => patch(document.getElementById('toast'), (toasts = all));
  set([...toasts, own]);
  setTimeout(() => set(toasts.filter(other => other !== own)), kind === 'good' ? 6000 : 15_000);
}

/** Gives the ticked options by name, or null if the user declines. */
export const ask = ({ title, text, body, yes, danger, options = {} }) => modal(title, [
  body,
  h('p.explanation', {}, text),
  Object.entries(options).map(([name, label]) => h('label', {}, h('input', { type: 'checkbox', name, value: 'true' }), label)),
  h('div.buttons', {},
    h('button', { value: '', autofocus: true }, 'Go back'),
    h('button', { value: 'yes', class: danger ? 'danger' : 'primary' }, yes)),
]);

export const show = (title, body) => modal(title, [h('div.named', {}, body), h('div.buttons', {}, h('button', { value: '' }, 'Close'))]);

let questions = 0;

function modal(title, content) {
  const dialog = document.getElementById('question');
  // A question that was slow to come must not take the place of one that is being read.
  if (dialog.open) return Promise.resolve(null);
  patch(dialog, [h('form', { method: 'dialog', key: ++questions }, h('h2', { id: 'question-title' }, title), content)]);
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise(resolve => {
    dialog.onclose = () => resolve(dialog.returnValue ? Object.fromEntries(new FormData(dialog.firstChild)) : null);
  });
}

// A question is about the page that it was asked on.
addEventListener('hashchange', () => document.getElementById('question').close(''));

/** Makes a change and says how it went. Each names its rows, so several may be under way. */
export async function act(path, parameters, describe) {
  try {
    const { done, refused = {} } = await post(path, parameters);
    const refusals = Object.entries(refused).map(([reason, many]) => `${many} refused: ${reason}.`);
    toast([done !== 0 || !refusals.length ? describe(done) : '', ...refusals].join(' '), refusals.length ? 'bad' : 'good');
  } catch (error) {
    toast(error.message, 'bad');
  }
  refresh();
}
