import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { type DataMap, isMap } from '../core/data';
import { codeOf, fail } from '../core/errors';
import { run } from '../exec/run';
import { canonicalHost, DOCKER_HUB } from './address';
import { parseMap, textOf } from './responses';

export interface Credentials {
  /** The file or helper that gave them, for messages. */
  readonly source: string;
  readonly username?: string;
  readonly password?: string;
  /** Exchanged for access tokens. */
  readonly identityToken?: string;
  /** Sent as it is. */
  readonly registryToken?: string;
}

/** What `docker login` stored for a host. A helper comes before `auths`, where Docker leaves an empty entry. */
export function findCredentials(host: string): Credentials | undefined {
  const file = path.join(process.env.DOCKER_CONFIG || path.join(os.homedir(), '.docker'), 'config.json');
  const config = readConfig(file);
  const server = host === DOCKER_HUB ? 'https://index.docker.io/v1/' : host;
  const entryOf = (map: unknown): unknown =>
    isMap(map) ? (map[server] ?? Object.entries(map).find(([key]) => canonicalHost(key) === host)?.[1]) : undefined;

  const helper = textOf(entryOf(config.credHelpers) ?? config.credsStore);
  if (helper) return askHelper(helper, server, file);
  const entry = entryOf(config.auths);
  if (!isMap(entry)) return undefined;
  const auth = textOf(entry.auth);
  const pair = auth ? /^([^:]*):(.*)$/s.exec(Buffer.from(auth, 'base64').toString()) : undefined;
  if (pair === null) {
    fail(`the "auth" of ${host} is not the base64 of user:password`, { file, hint: `Run: docker login ${host}` });
  }
  const secrets = {
    // `echo user:password | base64` adds a line break.
    password: textOf(pair?.[2]?.replace(/\r?\n$/, '') ?? entry.password),
    identityToken: textOf(entry.identitytoken),
    registryToken: textOf(entry.registrytoken),
  };
  if (!Object.values(secrets).some(Boolean)) return undefined;
  return { source: file, username: pair?.[1] ?? textOf(entry.username), ...secrets };
}

function readConfig(file: string): DataMap {
  let bytes: Buffer;
  try {
    bytes = fs.readFileSync(file);
  } catch (thrown) {
    if (codeOf(thrown) === 'ENOENT') return {};
    fail(`Docker's configuration cannot be read (${codeOf(thrown)})`, {
      file,
      hint: 'DOCKER_CONFIG names the folder that holds config.json.',
    });
  }
  const config = parseMap(bytes.toString().trim() || '{}');
  return config ?? fail("Docker's configuration is not a JSON object in UTF-8", { file, hint: 'Fix or remove it.' });
}

function askHelper(name: string, server: string, file: string): Credentials | undefined {
  if (/[/\\]/.test(name)) fail('a credential helper is given by name, not by path', { file });
  const source = `docker-credential-${name}`;
  const installHint = `${file} names this helper. Put it on the PATH, or take it out of that file.`;
  const { status, stdout, stderr } = run(source, ['get'], { input: server, installHint });
  if (status !== 0 && /credentials not found/i.test(`${stdout}${stderr}`)) return undefined;
  const answer = status === 0 ? parseMap(stdout.toString()) : undefined;
  if (!answer) {
    // What it printed may hold a secret.
    fail(`${source} gave no credentials for ${server} (${status === 0 ? 'not JSON' : `exit code ${status}`})`, {
      hint: `To see why, run: echo ${server} | ${source} get`,
    });
  }
  const [username, secret] = [textOf(answer.Username), textOf(answer.Secret)];
  if (!secret) return undefined;
  return username === '<token>' ? { source, identityToken: secret } : { source, username, password: secret };
}
