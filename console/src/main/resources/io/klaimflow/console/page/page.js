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

let toastTimer;

export function toast(message, kind = 'good') {
  const box = document.getElementById('toast');
  patch(box, [h('p', { class: kind, key: Date.now() }, message)]);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => patch(box, []), kind === 'good' ? 5000 : 12_000);
}

/** Gives the ticked options by name, or null if the user declines. */
export function ask({ title, text, yes, danger, options = {} }) {
  const dialog = document.getElementById('question');
  patch(dialog, [h('form', { method: 'dialog', key: Date.now() },
    h('h2', { id: 'question-title' }, title),
    h('p', {}, text),
    Object.entries(options).map(([name, label]) => h('label', {}, h('input', { type: 'checkbox', name, value: 'true' }), label)),
    h('div.buttons', {},
      h('button', { value: '', autofocus: true }, 'Go back'),
      h('button', { value: 'yes', class: danger ? 'danger' : 'primary' }, yes)))]);
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise(resolve => {
    dialog.onclose = () => resolve(dialog.returnValue ? Object.fromEntries(new FormData(dialog.firstChild)) : null);
  });
}

let acting = false;

/** Makes a change and says how it went. A second click meanwhile does nothing. */
export async function act(path, parameters, describe) {
  if (acting) return;
  acting = true;
  try {
    const { done, refused = {} } = await post(path, parameters);
    const refusals = Object.entries(refused).map(([reason, many]) => `${many} refused: ${reason}.`);
    toast([done !== 0 || !refusals.length ? describe(done) : '', ...refusals].join(' '), refusals.length ? 'bad' : 'good');
  } catch (error) {
    toast(error.message, 'bad');
  }
  acting = false;
  refresh();
}
