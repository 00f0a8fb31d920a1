export interface Challenge {
  readonly scheme: 'basic' | 'bearer';
  readonly parameters: ReadonlyMap<string, string>;
}

/** The best challenge of a `WWW-Authenticate` header, which can hold several, with commas inside quotes. */
export function parseChallenge(header = ''): Challenge | undefined {
  const schemes = new Map<string, Map<string, string>>();
  let parameters = new Map<string, string>();
  for (const [, word = '', quoted, bare] of header.matchAll(/([\w-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g)) {
    const value = quoted?.replace(/\\(.)/g, '$1') ?? bare;
    if (value === undefined) {
      parameters = new Map();
      schemes.set(word.toLowerCase(), parameters);
    } else parameters.set(word.toLowerCase(), value);
  }
  for (const scheme of ['bearer', 'basic'] as const) {
    const found = schemes.get(scheme);
    if (found) return { scheme, parameters: found };
  }
  return undefined;
}
