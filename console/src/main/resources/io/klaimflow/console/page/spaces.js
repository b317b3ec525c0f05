// The spaces: browsing one by a template, and adding a tuple.
import { get, post } from './api.js';
import { h } from './dom.js';
import { link, redraw, refresh, show, toast } from './page.js';
import { Pager } from './pager.js';
import { code, empty, isCut, panel, problem } from './parts.js';
import { count, span } from './words.js';

const FRESH = '~';
const COLUMNS_SHOWN = 30;

const pager = new Pager('tuples');
let refusal = null;

function chosen({ route, overview: { spaces } }) {
  return route.space ? spaces.find(space => space.name === route.space && space.site === (route.site ?? space.site)) : spaces[0];
}

const parameters = (space, { template }) => ({ space: space.name, site: space.site, template });

export function load(context, forced) {
  const space = chosen(context);
  if (!space) return;
  // Or a space that is made later could take its place.
  if (!context.route.site) history.replaceState(null, '', link('spaces', parameters(space, context.route)));
  pager.load(parameters(space, context.route), forced);
}

export function render(context) {
  const { spaces, sites } = context.overview;
  const { template } = context.route;
  const space = chosen(context);
  if (!space && context.route.space) return empty(`There is no space called ${context.route.space}`, 'Its store may not answer.');
  if (!space) return empty('No spaces yet', 'A run makes those that its program declares, and so does a put.', 'klaim put SPACE --tuple \'["a", 1]\'');
  const where = { space: space.name, site: space.site };
  const size = [
    `${count(space.tuples)} ${space.tuples.value === 1 ? 'tuple' : 'tuples'}`,
    space.tuples.precision === 'ABOUT' && ', estimated',
    space.oldestMillis >= 10_000 && ` · the oldest for ${span(space.oldestMillis)} or more`,
  ];
  return h('div.split', {},
    h('nav.panel.choices', { 'aria-label': 'Spaces' }, spaces.map(it =>
      h('a', { key: `${it.site} ${it.name}`, href: link('spaces', { space: it.name, site: it.site }), 'aria-current': it === space && 'page' },
        h('span', {}, title(it), sites.length > 1 && h('small', {}, ` at ${it.site}`)), h('small', {}, count(it.tuples))))),
    panel('space', title(space), h('span', {}, size),
      h('div.forms', { key: `${space.site} ${space.name}` },
        field('template', 'Template', '(_, "paid", !n:int)', 'Find', template, input => {
          location.hash = link('spaces', { ...where, template: input.value.trim() });
          refresh();
        }),
        space.name !== FRESH && field('tuple', 'New tuple', '["A-17", 250]', 'Add', '', input => add(space, input))),
      refusal?.space === space.name && refusal.site === space.site && problem(refusal.message),
      pager.render(parameters(space, context.route), (rows, page) => table(space, rows, page), template
        ? empty('Nothing matches', 'A template has as many fields as the tuples that it matches. _ matches any value.')
        : empty('This space is empty', 'Tuples that a running program takes at once never show here.'))));
}

const title = space => (space.name === FRESH ? 'Fresh spaces' : space.name);

function field(name, label, placeholder, action, value, submit) {
  return h('form', { key: `${name} ${value}`, onsubmit(event) { event.preventDefault(); submit(event.target.elements[name]); } },
    h('label', {}, label, h('input', { name, placeholder, value, autocomplete: 'off', spellcheck: 'false' })),
    h('button', {}, action));
}

async function add(space, input) {
  if (input.readOnly) return;
  input.readOnly = true;
  try {
    await post('tuples', { space: space.name, site: space.site }, input.value);
    refusal = null;
    input.value = '';
    toast(`Added a tuple to ${space.name} at ${space.site}.`);
    refresh();
  } catch (error) {
    refusal = { space: space.name, site: space.site, message: error.message };
    redraw();
  }
  input.readOnly = false;
}

async function open({ name, site }, id) {
  try {
    const [row] = (await get('tuples', { space: name, site, after: String(BigInt(id) - 1n), limit: 1, whole: true })).items;
    if (row?.id === id) show(`Tuple ${id}`, row.fields.map(code));
    else toast('It is no longer there.', 'bad');
  } catch (error) {
    toast(error.message, 'bad');
  }
}

function table(space, rows, { columns: named }) {
  const width = Math.min(COLUMNS_SHOWN, Math.max(...rows.map(row => row.fields.length)));
  const columns = Array.from({ length: width }, (_, nth) => nth);
  // The last column takes all the fields that have none of their own.
  const cell = (fields, nth) => (nth < width - 1 ? fields[nth] ?? '' : fields.slice(nth).join(', '));
  const heading = nth => (named[nth] ? [named[nth].name, ' ', h('small', {}, named[nth].type)] : `Field ${nth + 1}`);
  return h('div.scroll', { tabindex: 0, role: 'group', 'aria-label': 'Tuples' }, h('table', {},
    h('thead', {}, h('tr', {}, h('th.id', {}, 'Id'), columns.map(nth => h('th', {}, heading(nth))))),
    h('tbody', {}, rows.map(row => h('tr', { key: row.id },
      h('td.id', {}, row.id, row.fields.some(isCut) && h('button.link', { onclick: () => open(space, row.id) }, 'Open')),
      row.problem
        ? h('td', { colspan: width }, h('p.cause', {}, row.problem), code(row.fields[0]))
        : columns.map(nth => h('td', {}, code(cell(row.fields, nth)))))))));
}
