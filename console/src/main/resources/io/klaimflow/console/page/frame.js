// What stands around every view: the bar at the top, and what the user should know of the stores.
import { h } from './dom.js';
import { act, link, redraw, refresh } from './page.js';
import { isMoving } from './rates.js';
import { short, span } from './words.js';

/** A running program takes its work well within this. */
const SUSPECT_MILLIS = 5000;

export function bar({ route, overview, program }, views, error) {
  const counts = { waiting: program?.waiting, dead: program?.dead };
  return h('header.bar', {},
    h('h1', {}, h('img', { src: 'icon.svg', alt: '', width: 24, height: 24 }), 'Klaimflow'),
    program && chooser(overview.programs, program, route),
    overview && h('nav', { 'aria-label': 'Views' }, Object.entries(views).map(([name, { title }], nth) =>
      h('a', { href: link(name), title: `Key ${nth + 1}`, 'aria-current': name === route.view && 'page' },
        title, counts[name] > 0 && h('span.count', { class: name === 'dead' && 'failed' }, short(counts[name]))))),
    h('div.controls', {}, program && [state(program, error), pauseButton(program)], themeButton()));
}

function chooser(programs, program, route) {
  if (programs.length === 1) return h('span.program', {}, program.name);
  return h('select.program', { 'aria-label': 'Program', onchange(event) { location.hash = link(route.view, { program: event.target.value }); } },
    programs.map(({ name }) => h('option', { key: `${name} ${name === program.name}`, value: name, selected: name === program.name }, name)));
}

function state(program, error) {
  const moving = program.flows.some(flow => flow.stages.some(isMoving));
  const [mood, label] = error ? ['', 'Unknown']
    : program.state === 'PAUSED' ? ['skipped', 'Paused']
    : program.stillMillis > SUSPECT_MILLIS ? ['failed', 'Not moving']
    : moving ? ['done', 'Working']
    : program.state === 'IDLE' ? ['', 'Idle'] : ['', 'Has work'];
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

export function banners({ overview, program }, error) {
  const banner = (mood, ...text) => h('p.banner', { class: mood, role: mood === 'failed' ? 'alert' : null }, text);
  if (error) return banner('failed', error.message, overview ? ' What is shown may be out of date. Trying again.' : ' Trying again.');
  return overview && [
    overview.problems.map(text => banner('failed', text)),
    overview.unseen.map(address => banner('skipped', `A program also uses ${address}, which is not shown. Give the console the --store, --site or --config of its run.`)),
    program?.stillMillis > SUSPECT_MILLIS && banner('skipped', `${program.name} has work that has not moved for ${span(program.stillMillis)}. Is it running?`),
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
    h('p', { role: 'status' }, sessionStorage.getItem('token') ? 'That was not it.' : 'It is the value of KLAIM_CONSOLE_TOKEN where the console was started.'),
    h('label', {}, 'Token', h('input', { name: 'token', type: 'password', pattern: '\\s*[!-~]+\\s*', required: true, autofocus: true })),
    h('button.primary', {}, 'Open'));
}
