// Talks to the server. The token is a header and no cookie, so no other site's request can carry it.

/** A server that is suspended accepts connections, and never answers. */
const READ_MILLIS = 30_000;

/** Values that are absent are left out. */
export function query(parameters) {
  const search = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null && value !== ''));
  return search.size ? `?${search}` : '';
}

async function request(method, path, parameters, body) {
  const token = sessionStorage.getItem('token');
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const signal = method === 'GET' ? AbortSignal.timeout(READ_MILLIS) : null;
  const response = await fetch(`api/${path}${query(parameters)}`, { method, headers, body, signal }).catch(() => {
    throw new Error(`The console’s server does not answer.${method === 'GET' ? '' : ' The change may or may not have been made.'}`);
  });
  const answer = await response.json().catch(() => ({ error: `The server answered with status ${response.status}.` }));
  if (answer.error) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

export const get = (path, parameters = {}) => request('GET', path, parameters);
export const post = (path, parameters, body) => request('POST', path, parameters, body);

/** Moves the token of the console's link out of the address, so that it is in no bookmark and no shared link. */
export function takeToken() {
  const token = location.hash.match(/^#token=([!-~]+)$/)?.[1];
  if (token) {
    sessionStorage.setItem('token', token);
    history.replaceState(null, '', '#/');
  }
}
