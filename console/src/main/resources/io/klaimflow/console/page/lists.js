// A program's waiting instances, calls or dead letters: in groups by line and cause, and one by one.
import { h } from './dom.js';
import { link } from './page.js';
import { Pager } from './pager.js';
import { codeLine, empty, panel } from './parts.js';
import { Reading } from './reading.js';
import { groupButtons, KINDS, row } from './rows.js';
import { number } from './words.js';

export function listView(kind) {
  const { title, nothing, counted } = KINDS[kind];
  const groups = new Reading(`${kind}/groups`);
  const pager = new Pager(kind);
  const filter = ({ program, route }) => ({ program: program.name, line: route.line, group: route.group });

  function group(it, { program, route }) {
    const isChosen = it.id === route.group;
    return h('li.group', { key: it.id, class: isChosen && 'chosen' },
      h('a', { href: link(kind, { group: isChosen ? null : it.id }), 'aria-current': isChosen && 'true' },
        h('b.size', {}, number(it.count)),
        h('div', {},
          it.cause && h('p.cause', {}, it.cause),
          codeLine({ file: it.line.file, line: it.line.number }, it.action),
          it.isRetried && h('span.tag.failed', {}, kind === 'dead' ? 'retried, and failed again' : 'retried'),
          it.text !== program.text && h('span.tag', {}, 'earlier text'))),
      groupButtons(kind, { program: program.name, group: it.id }));
  }

  return {
    load(context, forced) {
      groups.load({ program: context.program.name }, forced);
      pager.load(filter(context), forced);
    },
    render(context) {
      const { program, route, overview } = context;
      const isNarrowed = route.line || route.group;
      if (program[counted] === 0 && !isNarrowed && overview.problems.length === 0) return empty(...nothing);
      const grouped = ({ items }) => {
        const others = program[counted] - items.reduce((sum, it) => sum + it.count, 0);
        return h('ol.scroll', {}, items.map(it => group(it, context)),
          items.length >= 30 && others > 0 && h('li.loading', {}, `and ${number(others)} in smaller groups`));
      };
      return h('div.split.wide', {},
        panel('groups', 'By line and cause', program[counted] > 0 && groupButtons(kind, { program: program.name }, 'all'),
          groups.render({ program: program.name }, grouped)),
        panel('list', title, isNarrowed && h('a.chip', { href: link(kind) }, `${route.line ? `Line ${route.line}` : 'One group'} ✕`),
          pager.render(filter(context), items => h('ol.scroll', {}, items.map(item => row(kind, item, overview.atMillis, true))),
            isNarrowed ? empty('None is left here', 'The others are in the whole list.') : empty('None in the stores that answer', ''))));
    },
  };
}
