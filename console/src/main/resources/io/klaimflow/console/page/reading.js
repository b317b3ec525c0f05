// An answer of the server, which is shown only for the question that it answers, and never without its age once it is old.
import { get } from './api.js';
import { h } from './dom.js';
import { redraw, refresh } from './page.js';
import { problem } from './parts.js';
import { clock } from './words.js';

export const STALE_MILLIS = 6000;

export const asOf = (readAt, why = 'This is') => h('p.notice', { role: 'status' },
  `${why} as of ${clock(readAt)}.`, h('button', { onclick: refresh }, 'Refresh'));

export class Reading {
  #path;
  #lasting;
  #state = {};

  /** @param lasting whether an answer holds for ever */
  constructor(path, lasting = false) {
    this.#path = path;
    this.#lasting = lasting;
  }

  /** Asks again, unless the last answer was costly and is still young. */
  async load(parameters, forced) {
    const key = JSON.stringify(parameters);
    if (this.#state.key !== key) this.#state = { key, dueAt: 0 };
    else if (forced && !this.#lasting) this.#state = { ...this.#state, asking: false, dueAt: 0 };
    const state = this.#state;
    if (state.asking || state.dueAt > Date.now()) return;
    state.asking = true;
    const began = Date.now();
    try {
      const answer = await get(this.#path, parameters);
      Object.assign(state, { answer, error: null, readAt: began, dueAt: this.#lasting ? Infinity : Date.now() + 4 * (Date.now() - began) });
    } catch (error) {
      Object.assign(state, { answer: null, error });
    }
    state.asking = false;
    redraw();
  }

  answer(parameters) {
    return this.#state.key === JSON.stringify(parameters) ? this.#state.answer : null;
  }

  render(parameters, show) {
    const { answer, error, readAt } = this.#state.key === JSON.stringify(parameters) ? this.#state : {};
    if (error) return problem(error.message);
    if (!answer) return h('p.loading', {}, 'Reading…');
    return [!this.#lasting && Date.now() - readAt > STALE_MILLIS && asOf(readAt), show(answer)];
  }
}
