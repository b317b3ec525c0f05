// Small pieces that several views show.
import { h } from './dom.js';
import { link } from './page.js';
import { short } from './words.js';

const TOKEN = new RegExp([
  /(?<comment>\/\/.*|\/\*[^]*?\*\/)/,
  /(?<string>"(?:[^"\\\n]|\\.)*"?)/,
  /(?<place>@\s*[\p{L}_][\p{L}\p{N}_]*)/u,
  /(?<formal>![\p{L}_][\p{L}\p{N}_]*)/u,
  /(?<number>\b\d+(?:\.\d+)?(?:[eE][+-]?\d+)?(?:ms|[smhd])?\b|\b(?:true|false|null)\b)/,
  /(?<keyword>\b(?:newloc|proc|fun|import|select|until|where|by|update|delete|fail|out|inp?|readp?|inall|readall|let|eval|sleep|if|then|else|within|for|each|try|catch|atomic|and|or|not|[Nn]il)\b)/,
  /[\p{L}\p{N}_]+|\s+|[^]/u,
].map(part => part.source).join('|'), 'gu');

/** KLAIM or JSON in colour, as an array of lines. */
function colouredLines(text) {
  const lines = [[]];
  for (const { 0: token, groups } of text.replaceAll('\r', '').matchAll(TOKEN)) {
    const kind = Object.keys(groups).find(name => groups[name] !== undefined);
    token.split('\n').forEach((piece, nth) => {
      if (nth > 0) lines.push([]);
      const line = lines.at(-1);
      if (kind) line.push(h(`span.${kind}`, {}, piece));
      else line.push((typeof line.at(-1) === 'string' ? line.pop() : '') + piece);
    });
  }
  return lines;
}

export const code = text => h('code', {}, colouredLines(text).map((line, nth) => [nth > 0 && ' ', line]));

export const codeLine = ({ file, line }, text) =>
  h('div.code-line', {}, h('span.gutter', { title: `Line ${line}${file ? ` of ${file}` : ''}` }, line), code(file ? `${text} // ${file}` : text));

/** The server cuts long values short, with three dots. */
export const isCut = text => text?.endsWith('...');

export const stateTag = state => h('span.state', { class: { dead: 'failed', ended: 'done', waiting: 'skipped', calling: 'skipped', held: 'skipped' }[state] }, state);

/** How many wait or have died at a line of the program's own file. */
export function marks({ waitingByLine, deadByLine }, line) {
  return [
    waitingByLine[line] && h('a.mark', { href: link('waiting', { line }) }, `${short(waitingByLine[line])} waiting`),
    deadByLine[line] && h('a.mark.failed', { href: link('dead', { line }) }, `${short(deadByLine[line])} dead`),
  ];
}

let coloured = {};

/** The program's own file. A long text is costly to colour, so the last one is kept. */
export function listing(text, classOf, extraOf = () => null) {
  if (coloured.text !== text) {
    coloured = { text, lines: colouredLines(text.split('\n#--- imported "')[0].trimEnd()).map(tokens => h('code', {}, tokens)) };
  }
  return h('div.listing', {}, coloured.lines.map((line, index) =>
    h('div.code-line', { class: classOf(index + 1) }, h('span.gutter', {}, index + 1), line, extraOf(index + 1))));
}

export function bindings(values) {
  return h('div.bindings', {}, Object.entries(values).map(([name, value]) => h('span.binding', {}, h('b', {}, name), '=', code(value))));
}

export function empty(title, text, command) {
  return h('div.empty', {}, h('h3', {}, title), h('p', {}, text), command && h('pre', {}, command));
}

export const problem = message => h('pre.problem', { role: 'alert' }, message);

export function panel(name, title, tools, ...body) {
  return h(`section.panel.${name}`, { 'aria-label': title },
    h('header', {}, h('h2', { tabindex: -1 }, title), h('div.tools', {}, tools)), body);
}
