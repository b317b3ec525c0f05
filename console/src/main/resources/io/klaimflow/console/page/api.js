// Talks to the server. The token is a header and no cookie, so no other site's request can carry it.

/** Values that are absent are left out. */
export function query(parameters) {
  const search = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null && value !== ''));
  return search.size ? `?${search}` : '';
}

async function request(method, path, parameters, body) {
  const token = sessionStorage.getItem('token');
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(`api/${path}${query(parameters)}`, { method, headers, body }).catch(() => {
    throw new Error('The console’s server does not answer.');
  });
  const answer = await response.json().catch(() => ({ error: `The server answered with status ${response.status}.` }));
  if (answer.error) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

export const get = (path, parameters = {}) => request('GET', path, parameters);
export const post = (path, parameters, body) => request('POST', path, parameters, body);

const sources = new Map();

/** Fetches a program's text, unless that has been done. An id stands for one text for ever. */
export async function loadSource(program, text) {
  if (!sources.has(text)) sources.set(text, (await get('source', { program, text })).source);
}

export const sourceOf = text => sources.get(text) ?? '';
