// Describes elements, and changes the page to match. Strings only ever become text nodes, so data cannot be markup.
// Elements that stay are kept, and with them the focus, the selection and what has been typed.

const SVG = new Set(['svg', 'path']);
// Characters that are invisible, or that reorder the text around them.
const MISLEADING = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

/** h('a.tab', {href, onclick, key}, ...children). Children that are null or false are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split('.');
  const { key, class: more, ...rest } = attributes;
  return {
    tag,
    identity: `${selector} ${key ?? ''}`,
    attributes: { ...rest, class: [...classes, more].filter(Boolean).join(' ') || null },
    children: children.flat(Infinity).filter(child => child != null && child !== false),
  };
}

export function patch(parent, children) {
  const unused = Map.groupBy([...parent.childNodes], node => node.shown?.identity);
  const nodes = children.map(child => {
    const node = unused.get(child.identity)?.shift();
    return child.tag ? element(child, node) : text(child, node);
  });
  [...unused.values()].flat().forEach(node => node.remove());
  let place = parent.firstChild;
  for (const node of nodes) {
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
  }
}

function text(value, node) {
  const shown = String(value).replace(MISLEADING, c => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);
  if (node?.nodeType !== Node.TEXT_NODE) {
    node?.remove();
    return document.createTextNode(shown);
  }
  if (node.data !== shown) node.data = shown;
  return node;
}

function element(wanted, node) {
  if (node?.shown === wanted) return node;
  node ??= SVG.has(wanted.tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', wanted.tag)
    : document.createElement(wanted.tag);
  const before = node.shown?.attributes ?? {};
  for (const name of Object.keys({ ...before, ...wanted.attributes })) {
    const value = wanted.attributes[name];
    if (value === before[name]) continue;
    if (name.startsWith('on')) node[name] = value ?? null;
    else if (value == null || (value === false && !name.startsWith('aria-'))) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  node.shown = wanted;
  patch(node, wanted.children);
  return node;
}
