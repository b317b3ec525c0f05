// Asks for the overview once a second, and shows the view that the address names.
import { get } from './api.js';
import * as dead from './dead.js';
import { h, patch } from './dom.js';
import * as flow from './flow.js';
import { applyTheme, banners, bar, signIn } from './frame.js';
import { link, route } from './page.js';
import { empty } from './parts.js';
import { note } from './rates.js';
import * as spaces from './spaces.js';
import * as waiting from './waiting.js';

const POLL_MILLIS = 1000;
const VIEWS = {
  flow: { title: 'Flow', ...flow },
  spaces: { title: 'Spaces', ...spaces },
  waiting: { title: 'Waiting', ...waiting },
  dead: { title: 'Dead letters', ...dead },
};

let overview = null;
let error = null;
let polls = 0;
let timer;
let drawing = false;

function context() {
  const now = route();
  const programs = overview?.programs ?? [];
  return {
    route: Object.hasOwn(VIEWS, now.view) ? now : { ...now, view: 'flow' },
    overview,
    program: programs.find(program => program.name === now.program) ?? programs[0],
  };
}

function content(now) {
  if (error?.status === 401) return signIn();
  if (!overview) return null;
  if (overview.sites.some(site => site.present)) return VIEWS[now.route.view].render(now);
  return overview.problems.length > 0
    ? empty('The store cannot be read', 'This page goes on by itself once it can.')
    : empty('There is no store yet', `The first run or put makes it at ${overview.sites[0].address}, and this page follows.`, 'klaim run PROGRAM');
}

function draw() {
  // Removing an element that has the focus sends an event, which may ask for a redraw.
  if (drawing) return;
  drawing = true;
  try {
    const now = context();
    const focused = document.activeElement;
    patch(document.getElementById('app'), [
      bar(now, VIEWS, error),
      h('div.banners', {}, error?.status !== 401 && banners(now, error)),
      h('main', { key: now.route.view }, content(now)),
    ]);
    if (!focused.isConnected) document.querySelector('main h2')?.focus({ preventScroll: true });
    document.title = [now.program?.name, VIEWS[now.route.view].title, 'Klaimflow'].filter(Boolean).join(' · ');
  } finally {
    drawing = false;
  }
}

/** @param forced whether lists are read anew even if that is costly */
async function poll(forced) {
  const own = ++polls;
  clearTimeout(timer);
  try {
    const fresh = await get('overview');
    if (own !== polls) return;
    note(fresh);
    overview = fresh;
    await VIEWS[context().route.view].load(context(), forced);
    error = null;
  } catch (failure) {
    error = failure;
  }
  if (own !== polls) return;
  if (!document.hidden) timer = setTimeout(poll, POLL_MILLIS);
  draw();
}

addEventListener('redraw', draw);
addEventListener('refresh', () => poll(true));
addEventListener('hashchange', () => {
  draw();
  poll();
});
addEventListener('visibilitychange', () => poll());
addEventListener('keydown', event => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest('input, select, dialog')) return;
  const view = Object.keys(VIEWS)[event.key - 1];
  if (view) {
    location.hash = link(view);
  } else if (event.key === '/' && document.querySelector('[name=template]')) {
    event.preventDefault();
    document.querySelector('[name=template]').focus();
  }
});

applyTheme();
draw();
poll();
