import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { REPO_ROOT, startRegistry, type TestRegistry } from '../support';
import { digests, fleetOn, startProxy, statuses } from './fixture';

let registry: TestRegistry;
let proxy: Awaited<ReturnType<typeof startProxy>>;
beforeAll(async () => {
  registry = await startRegistry();
  proxy = await startProxy(registry);
});
afterAll(async () => {
  proxy?.stop();
  await registry?.stop();
});

/** A published fleet, in which every cluster has changed since. */
async function changedFleet() {
  proxy.intercept = undefined;
  const fleet = await fleetOn(registry, { host: proxy.host });
  const before = digests(await fleet.push());
  await fleet.resize({ a: 7, b: 7, c: 7 });
  const after = digests(await fleet.push(['--dry-run']));
  proxy.log = [];
  return { ...fleet, before, after };
}
const is = (request: { method?: string; url?: string }, pattern: RegExp) =>
  pattern.test(`${request.method} ${request.url}`);

test('429s and dropped connections are retried, and tags move last', async () => {
  const fleet = await changedFleet();
  const patterns = [
    /^GET .*a\/manifests/,
    /^GET .*b\/blobs/,
    /^POST .*a\/blobs/,
    /^PUT .*c\/blobs/,
    /^PUT .*b.*latest/,
  ];
  proxy.intercept = (request, response) => {
    const index = patterns.findIndex((pattern) => is(request, pattern));
    if (index < 0) return false;
    patterns.splice(index, 1);
    return is(request, /^PUT|blobs\/sha/) ? response.destroy() : response.writeHead(429, { 'retry-after': '0' }).end();
  };
  await fleet.push();
  expect(patterns).toEqual([]);
  expect(await fleet.followed()).toEqual(fleet.after);
  const writes = proxy.log.filter((line) => line.startsWith('PUT'));
  const firstMove = writes.findIndex((line) => line.endsWith('/latest'));
  expect(writes.slice(firstMove).filter((line) => !line.endsWith('/latest'))).toEqual([]);

  proxy.log = [];
  await fleet.push();
  expect(proxy.log.filter((line) => !/^GET \/v2\/(?:$|.*latest(?:\.commit)?$)/.test(line))).toEqual([]);
});

test('no more clusters are worked on at once than --concurrency', async () => {
  const fleet = await changedFleet();
  let [open, most] = [0, 0];
  proxy.intercept = async () => {
    most = Math.max(most, ++open);
    await new Promise((resolve) => setTimeout(resolve, 30));
    open--;
  };
  await fleet.push(['--concurrency', '2']);
  expect(most).toBe(2);
  expect(await fleet.cli(['push', '--concurrency', '0'])).toMatchObject({ code: 1 });
});

test('a failed upload moves no cluster; a failed move says which did; a second run finishes', async () => {
  const fleet = await changedFleet();
  const failing = (pattern: RegExp) => {
    proxy.intercept = (request, response) => is(request, pattern) && response.writeHead(400).end();
    return fleet.cli(['push', '--concurrency', '1']);
  };
  expect(await failing(/^PUT .*c\/blobs/)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching('no cluster moved'),
  });
  expect(await fleet.followed()).toEqual(fleet.before);

  const { code, stderr } = await failing(/^PUT .*b\/manifests\/latest/);
  expect([code, stderr]).toEqual([1, expect.stringContaining('Moved: a. May have moved: b. Not moved: c.')]);
  expect(await fleet.followed()).toEqual([fleet.after[0], ...fleet.before.slice(1)]);

  proxy.intercept = undefined;
  expect(statuses(await fleet.push())).toEqual(['unchanged', 'updated', 'updated']);
  expect(await fleet.followed()).toEqual(fleet.after);
});

test('a tag that another push moves meanwhile is left to it', async () => {
  const fleet = await changedFleet();
  const theirs = (await (await fleet.request('a/manifests/latest')).text()).replace('"annotations":{', '$&"x":"y",');
  const headers = { 'content-type': JSON.parse(theirs).mediaType };
  proxy.intercept = async (request) => {
    if (is(request, /^POST/)) await fleet.request('a/manifests/latest', { method: 'PUT', headers, body: theirs });
  };
  const result = await fleet.cli(['push', '--cluster', 'a']);
  expect(result).toMatchObject({ code: 3, stderr: expect.stringContaining('changed during this push') });
  expect(await (await fleet.request('a/manifests/latest')).text()).toBe(theirs);
});

test('a push that is killed during an upload moves no tag, and a second run finishes', async () => {
  const fleet = await changedFleet();
  const child = spawn(process.execPath, [path.join(REPO_ROOT, 'bin/cdk8s-fleet.js'), 'push', '--concurrency', '1'], {
    cwd: fleet.project.root,
    env: { ...process.env, ...registry.env },
    stdio: 'ignore',
  });
  proxy.intercept = (request) => is(request, /^PUT .*c\/blobs/) && child.kill('SIGKILL');
  expect(await once(child, 'close')).toEqual([null, 'SIGKILL']);
  expect(await fleet.followed()).toEqual(fleet.before);

  proxy.intercept = undefined;
  await fleet.push();
  expect(await fleet.followed()).toEqual(fleet.after);
});
