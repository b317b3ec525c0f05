// Asks for the overview once a second, and shows the view that the address names.
import { get, takeToken } from './api.js';
import { h, patch } from './dom.js';
import * as flow from './flow.js';
import { applyTheme, banners, bar, signIn } from './frame.js';
import * as held from './held.js';
import * as instance from './instance.js';
import { listView } from './lists.js';
import { link, route } from './page.js';
import { isAimedAt } from './pager.js';
import { empty } from './parts.js';
import { STALE_MILLIS } from './reading.js';
import * as search from './search.js';
import * as spaces from './spaces.js';

const POLL_MILLIS = 1000;

/** Those with a tab come first, in the order of their keys. */
const VIEWS = {
  flow: { title: 'Flow', hasTab: true, ...flow },
  spaces: { title: 'Spaces', hasTab: true, ofAnyProgram: true, ...spaces },
  waiting: { title: 'Waiting', hasTab: true, counted: 'waiting', ...listView('waiting') },
  dead: { title: 'Dead letters', hasTab: true, counted: 'dead', ...listView('dead') },
  calls: { title: 'Calls', hasTab: true, counted: 'calling', ...listView('calls') },
  held: { title: 'Held', hasTab: true, counted: 'held', ...held },
  find: { title: 'Search', ofAnyProgram: true, ...search },
  instance: { title: 'Instance', ofAnyProgram: true, ...instance },
};

let overview = null;
/** When the overview was true, by this page's clock. */
let readAt = 0;
let error = null;
let polls = 0;
let timer;
let drawing = false;
let shownBanners;

function context() {
  const now = route();
  return {
    route: Object.hasOwn(VIEWS, now.view) ? now : { ...now, view: 'flow' },
    overview,
    program: overview?.programs.find(program => program.name === now.program),
    error,
    readAt,
    isStale: overview != null && (error != null || Date.now() - readAt > STALE_MILLIS),
  };
}

/** Puts the first program that runs into the address, so that one which starts later cannot take its place. */
function pinProgram() {
  const { view, ...parameters } = route();
  if (!parameters.program && overview?.programs.length > 0) {
    history.replaceState(null, '', link(view, { ...parameters, program: (overview.programs.find(program => program.state !== 'STOPPED') ?? overview.programs[0]).name }));
  }
}

function content(now) {
  if (error?.status === 401) return signIn();
  if (!overview) return null;
  if (!overview.sites.some(site => site.present)) {
    return overview.problems.length > 0
      ? empty('The store cannot be read', 'This page goes on by itself once it can.')
      : empty('There is no store yet', `The first run or put makes it at ${overview.sites[0].address}, and this page follows.`, 'klaim run PROGRAM');
  }
  const view = VIEWS[now.route.view];
  if (now.program || view.ofAnyProgram) return view.render(now);
  return now.route.program
    ? empty(`There is no program called ${now.route.program}`, overview.programs.length > 0 ? 'Choose one at the top.' : 'None has run here.')
    : empty('No program has run here yet', 'It appears as soon as it starts, in this process, in another or on a cluster.', 'klaim run PROGRAM');
}

function draw() {
  // Removing an element that has the focus sends an event, which may ask for a redraw.
  if (drawing) return;
  drawing = true;
  try {
    const now = context();
    const focused = document.activeElement;
    const isLocked = error?.status === 401;
    // A banner that comes or goes would move the rows under the pointer. Only the news that they are stale cannot wait.
    if (now.isStale || !isAimedAt()) shownBanners = banners(now);
    patch(document.getElementById('app'), [
      bar(isLocked ? { route: now.route } : now, VIEWS),
      h('div.banners', {}, !isLocked && shownBanners),
      h('main', { key: now.route.view, class: now.isStale && !isLocked && 'stale' }, content(now)),
    ]);
    if (!focused.isConnected) document.querySelector('main h2')?.focus({ preventScroll: true });
    document.title = [now.program?.name, VIEWS[now.route.view].title, 'Klaimflow'].filter(Boolean).join(' · ');
  } finally {
    drawing = false;
  }
}

/** @param forced whether lists are read anew even if that is costly */
function load(forced) {
  const now = context();
  const view = VIEWS[now.route.view];
  if (overview && (now.program || view.ofAnyProgram)) view.load(now, forced);
}

async function poll(forced) {
  const own = ++polls;
  clearTimeout(timer);
  try {
    const fresh = await get('overview');
    if (own !== polls) return;
    [overview, readAt, error] = [fresh, Date.now() - fresh.ageMillis, null];
    pinProgram();
    load(forced);
  } catch (failure) {
    if (own !== polls) return;
    error = failure;
  }
  if (!document.hidden) timer = setTimeout(poll, POLL_MILLIS);
  draw();
}

addEventListener('redraw', draw);
addEventListener('refresh', () => poll(true));
addEventListener('hashchange', () => {
  takeToken();
  pinProgram();
  load(true);
  draw();
  poll();
});
addEventListener('visibilitychange', () => {
  draw();
  poll();
});
// The second click of a double click would hit whatever the first has put there.
addEventListener('click', event => {
  if (event.detail > 1 && event.target.closest('button')) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);
addEventListener('keydown', event => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest('input, select, dialog')) return;
  const view = Object.keys(VIEWS)[event.key - 1];
  if (VIEWS[view]?.hasTab) {
    location.hash = link(view);
  } else if (event.key === '/') {
    event.preventDefault();
    document.querySelector('[name=value]')?.focus();
  }
});
// What is shown grows old also while no answer comes.
setInterval(() => document.hidden || draw(), POLL_MILLIS);

takeToken();
applyTheme();
draw();
poll();
