// One page of a long list. The server searches only briefly for each request, so a page may take many.
import { get } from './api.js';
import { h } from './dom.js';
import { redraw } from './page.js';
import { problem } from './parts.js';
import { number } from './words.js';

const ROWS = 50;

export class Pager {
  #path;
  #prepare;
  #parameters;
  /** Where each page up to the shown one begins. */
  #starts;
  #page;
  /** The reading under way. Dropping it makes that reading stop. */
  #reading;

  /** @param prepare fetches what else an item needs before it is shown */
  constructor(path, prepare = () => {}) {
    this.#path = path;
    this.#prepare = prepare;
  }

  /** Follows the parameters, and keeps the page up to date unless it took a search to find. */
  load(parameters, forced) {
    if (JSON.stringify(parameters) !== JSON.stringify(this.#parameters)) {
      this.#parameters = parameters;
      this.#turnTo([null]);
    } else if (forced || (!this.#reading && this.#page.staleAt < Date.now())) {
      this.#read();
    }
  }

  #turnTo(starts) {
    this.#starts = starts;
    this.#page = { items: [], searching: true };
    this.#read();
    redraw();
  }

  async #read() {
    const reading = (this.#reading = {});
    const began = Date.now();
    const items = [];
    let next = this.#starts.at(-1);
    try {
      for (let requests = 1; this.#reading === reading; requests++) {
        const portion = await get(this.#path, { ...this.#parameters, after: next, limit: ROWS - items.length });
        for (const item of portion.items) await this.#prepare(item);
        if (this.#reading !== reading) return;
        items.push(...portion.items);
        next = portion.next;
        const searching = next != null && items.length < ROWS;
        this.#page = { ...portion, items, next, searching, staleAt: requests > 1 ? Infinity : Date.now() + 4 * (Date.now() - began) };
        if (!searching) this.#reading = null;
        redraw();
      }
    } catch (error) {
      if (this.#reading !== reading) return;
      this.#page = { items: [], error, staleAt: error.status === 400 ? Infinity : 0 };
      this.#reading = null;
      redraw();
    }
  }

  #stop() {
    this.#reading = null;
    this.#page = { ...this.#page, searching: false, staleAt: Infinity };
    redraw();
  }

  /** @param list gets the items, and the server's latest answer for what else it says */
  render(list, ifEmpty) {
    const { items, next, searching, error } = this.#page ?? { items: [], searching: true };
    if (error) return problem(error.message);
    const pages = this.#starts?.length ?? 1;
    const place = next != null && items.length < ROWS ? `${searching ? 'Searching' : 'Stopped'} at id ${next}` : `Page ${number(pages)}`;
    // A button that is disabled would drop the focus.
    const button = (label, usable, onclick) => h('button', { key: label, 'aria-disabled': !usable, onclick: usable ? onclick : null }, label);
    return [
      items.length > 0 ? list(items, this.#page) : h('div.blank', {}, !searching && next == null && (pages > 1 ? h('p', {}, 'Nothing more.') : ifEmpty)),
      (pages > 1 || next != null) && h('footer.pager', {},
        h('span', { role: 'status' }, place),
        searching && next != null && button('Stop', true, () => this.#stop()),
        button('Previous', pages > 1, () => this.#turnTo(this.#starts.slice(0, -1))),
        button('Next', next != null && !searching, () => this.#turnTo([...this.#starts, next]))),
    ];
  }
}
