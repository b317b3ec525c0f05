// What stands around every view: the bar at the top, and what the user should know of the stores.
import { h } from './dom.js';
import { act, link, redraw, refresh } from './page.js';
import { clock, counted, short } from './words.js';

export function bar({ route, overview, program, isStale }, views) {
  return h('header.bar', {},
    h('h1', {}, h('img', { src: 'icon.svg', alt: '', width: 24, height: 24 }), h('span', {}, 'Klaimflow')),
    overview?.programs.length > 0 && chooser(overview.programs, program, views[route.view].hasTab ? route.view : 'flow'),
    overview && h('nav', { 'aria-label': 'Views' }, Object.entries(views).filter(([, view]) => view.hasTab).map(([name, view], nth) =>
      h('a', { href: link(name), title: `Key ${nth + 1}`, 'aria-current': name === route.view && 'page' },
        view.title,
        program?.[view.counted] > 0 && h('span.count', { class: name === 'dead' && 'failed' }, short(program[view.counted]))))),
    overview && searchBox(route),
    h('div.controls', {}, program && [state(program, isStale), pauseButton(program)], themeButton()));
}

function chooser(programs, program, view) {
  if (programs.length === 1 && program) return h('span.program', {}, program.name);
  return h('select.program', { key: program?.name, 'aria-label': 'Program', onchange(event) { location.hash = link(view, { program: event.target.value }); } },
    !program && h('option', { selected: true, disabled: true }, 'Choose a program'),
    programs.map(({ name }) => h('option', { key: name, value: name, selected: name === program?.name }, name)));
}

function searchBox(route) {
  const onsubmit = event => {
    event.preventDefault();
    const value = event.target.elements.value.value.trim();
    if (value) location.hash = link('find', { value });
  };
  return h('form.search', { role: 'search', key: route.value, onsubmit },
    h('input', { name: 'value', value: route.value, 'aria-label': 'Find instances by a value', placeholder: 'Find by order, key…', autocomplete: 'off', spellcheck: 'false' }));
}

function state(program, isStale) {
  const [mood, label] = (!isStale && {
    RUNNING: ['done', 'Running'],
    STOPPED: [program.hasWork ? 'failed' : '', 'Stopped'],
    PAUSED: ['skipped', 'Paused'],
    STUCK: ['failed', 'Stuck'],
  }[program.state]) || ['', 'Unknown'];
  return h('span.state', { class: mood }, label);
}

function pauseButton({ name, state: now }) {
  return now === 'PAUSED'
    ? h('button.pause', { class: 'primary', onclick: () => act('resume', { program: name }, () => `Resumed ${name}.`) }, 'Resume')
    : h('button.pause', { onclick: () => act('pause', { program: name }, () => `Paused ${name}. Batches and calls in flight will finish.`) }, 'Pause');
}

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem('theme') ?? '';
}

function themeButton() {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const other = (localStorage.getItem('theme') ?? system) === 'dark' ? 'light' : 'dark';
  const onclick = () => {
    if (other === system) localStorage.removeItem('theme');
    else localStorage.setItem('theme', other);
    applyTheme();
    redraw();
  };
  return h('button.theme', { 'aria-label': `Use the ${other} theme`, title: `Use the ${other} theme`, onclick }, '◐');
}

const banner = (mood, ...text) => h('p.banner', { class: mood, role: mood === 'failed' ? 'alert' : null }, text);

export function banners({ overview, program, error, isStale, readAt }) {
  if (isStale) return banner(error ? 'failed' : 'skipped', error?.message ?? 'The console’s server is slow to answer.', ` What is shown is as of ${clock(readAt)}.`);
  if (error) return banner('failed', error.message, ' Trying again.');
  return overview && [
    overview.problems.map(text => banner('failed', text, ' — what is there is left out of every list and count.')),
    overview.unseen.map(address => banner('skipped', `A program also uses ${address}, which is not shown. Give the console the --store, --site or --config of its run.`)),
    program && programBanners(program),
    overview.spaces.filter(space => space.unmatched > 0).map(({ name, site, unmatched }) =>
      banner('skipped', h('a', { href: link('spaces', { space: name, site }) }, name), ` has ${counted(unmatched, 'tuple')} that no program can match.`)),
  ];
}

function programBanners({ name, state: now, reason, hasWork, blockedKeys }) {
  const why = reason ? `: ${reason}` : '';
  return [
    now === 'STUCK' && banner('failed', `${name} is stuck${why}.`),
    now === 'STOPPED' && (hasWork || reason) && banner(hasWork ? 'failed' : 'skipped', `${name} is stopped${hasWork ? ', and has work to do' : ''}${why}.`),
    blockedKeys > 0 && banner('skipped', h('a', { href: link('dead') }, 'Dead letters'), ` block ${counted(blockedKeys, 'key')} of ${name}.`),
  ];
}

export function signIn() {
  const onsubmit = event => {
    event.preventDefault();
    sessionStorage.setItem('token', event.target.elements.token.value.trim());
    refresh();
  };
  return h('form.empty', { onsubmit },
    h('h3', {}, 'This console needs its token'),
    h('p', {}, 'The console said where to find it when it started, unless KLAIM_CONSOLE_TOKEN was set.'),
    h('label', {}, 'Token', h('input', { name: 'token', type: 'password', pattern: '\\s*[!-~]+\\s*', required: true, autofocus: true })),
    sessionStorage.getItem('token') && h('p.problem', { role: 'alert' }, 'That token is wrong. A console makes a new one each time that it starts.'),
    h('button.primary', {}, 'Open'));
}
