// One page of a long list. The server searches only briefly for each request, so a page may take many.
import { get } from './api.js';
import { h } from './dom.js';
import { redraw } from './page.js';
import { problem } from './parts.js';
import { asOf, STALE_MILLIS } from './reading.js';
import { number } from './words.js';

const ROWS = 50;

let hasMouse = false;
addEventListener('pointermove', event => { hasMouse = event.pointerType === 'mouse'; });

/** Rows must not move while somebody is about to click on one. */
export const isAimedAt = () => hasMouse && document.querySelector('.row .buttons:hover') != null;

export class Pager {
  #path;
  #key;
  #parameters;
  /** Where each page up to the shown one begins. */
  #starts;
  #page;
  /** The reading under way. Dropping it makes that reading stop. */
  #reading;

  constructor(path) {
    this.#path = path;
  }

  /** Follows the parameters, and keeps the page up to date unless it took a search to find. */
  load(parameters, forced) {
    if (JSON.stringify(parameters) !== this.#key) {
      this.#key = JSON.stringify(parameters);
      this.#parameters = parameters;
      this.#turnTo([null]);
    } else if (forced || (!this.#reading && this.#page.dueAt < Date.now())) {
      this.#read(forced);
    }
  }

  #turnTo(starts) {
    this.#starts = starts;
    this.#page = { items: [], searching: true };
    this.#read(true);
    redraw();
  }

  async #read(forced) {
    const reading = (this.#reading = {});
    const readAt = Date.now();
    const items = [];
    let next = this.#starts.at(-1);
    try {
      for (let requests = 1; this.#reading === reading; requests++) {
        const portion = await get(this.#path, { ...this.#parameters, after: next, limit: ROWS - items.length });
        if (this.#reading !== reading) return;
        items.push(...portion.items);
        next = portion.next;
        const searching = next != null && items.length < ROWS;
        const isHeld = !forced && isAimedAt();
        const ids = rows => rows.map(row => row.id).join();
        this.#page = isHeld && ids(items) !== ids(this.#page.items)
          ? { ...this.#page, isHeld }
          : { ...portion, items, next, searching, readAt, dueAt: requests > 1 ? Infinity : Date.now() + 4 * (Date.now() - readAt) };
        if (!searching || this.#page.isHeld) this.#reading = null;
        redraw();
      }
    } catch (error) {
      if (this.#reading !== reading) return;
      this.#page = { items: [], error, dueAt: error.status === 400 ? Infinity : 0 };
      this.#reading = null;
      redraw();
    }
  }

  #stop() {
    this.#reading = null;
    this.#page = { ...this.#page, searching: false, dueAt: Infinity };
    redraw();
  }

  /** @param list gets the items, and the server's latest answer for what else it says */
  render(parameters, list, ifEmpty) {
    const page = JSON.stringify(parameters) === this.#key ? this.#page : { items: [], searching: true };
    const { items, next, searching, error, readAt, isHeld, dueAt } = page;
    if (error) return problem(error.message);
    if (!readAt) return h('p.loading', {}, 'Reading…');
    const pages = this.#starts.length;
    const place = next != null && items.length < ROWS ? `${searching ? 'Searching' : 'Stopped'} at id ${next}` : `Page ${number(pages)}`;
    const isOld = isHeld || (!searching && (dueAt === Infinity || Date.now() - readAt > STALE_MILLIS));
    // A button that is disabled would drop the focus.
    const button = (label, usable, onclick) => h('button', { key: label, 'aria-disabled': !usable, onclick: usable ? onclick : null }, label);
    return [
      items.length > 0 ? list(items, page) : h('div.blank', {}, !searching && next == null && (pages > 1 ? h('p', {}, 'Nothing more.') : ifEmpty)),
      // Below the rows, so that it moves none of them.
      isOld && asOf(readAt, isHeld ? 'The rows stand still under the pointer, and are' : 'These rows are'),
      (pages > 1 || next != null) && h('footer.pager', {},
        h('span', { role: 'status' }, place),
        searching && next != null && button('Stop', true, () => this.#stop()),
        button('Previous', pages > 1, () => this.#turnTo(this.#starts.slice(0, -1))),
        button('Next', next != null && !searching, () => this.#turnTo([...this.#starts, next]))),
    ];
  }
}
