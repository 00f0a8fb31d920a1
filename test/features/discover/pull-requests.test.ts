import { commit, startForge } from '../../support/forge';
import { withSource } from './listed';

let forge: Awaited<ReturnType<typeof startForge>>;
afterEach(() => forge?.stop());

async function previews(kind: 'github' | 'gitlab', more = '') {
  forge = await startForge(kind);
  const settings = `forge: '${kind}', url: '${forge.url}', repository: 'acme/shop', label: 'preview'`;
  return withSource(`from: 'pull-requests', ${settings}, values: ({ sha }) => ({ text: sha }), ${more}`);
}

test.each(['github', 'gitlab'] as const)('a preview on %s comes, follows its head and goes', async (kind) => {
  const t = await previews(kind);
  forge.pageSize = 2;
  forge.requests = [{ number: 1, labels: [] }, { number: 2, isFork: true }, { number: 3, sha: null }, { number: 4 }];
  expect((await t.discover()).states).toEqual({ 'src-3': 'refused', 'src-4': 'added' });
  forge.requests = [{ number: 4, sha: commit('beef') }];
  expect((await t.discover()).changed).toEqual(['dev/app/src-4']);
  expect(t.p.read('dist/dev/app/src-4.yaml')).toContain(commit('beef'));
  forge.requests = [];
  expect(await t.discover()).toMatchObject({ code: 0, removed: ['dev/app/src-4'] });
});

test('forks can be asked for, and `ttl` runs from the last activity', async () => {
  const t = await previews('github', "forks: true, ttl: '2h'");
  forge.requests = [
    { number: 1, isFork: true },
    { number: 2, updatedAt: '2030-01-01T08:00:00Z' },
  ];
  expect((await t.discover()).states).toEqual({ 'src-1': 'added', 'src-2': 'expired' });
  expect(t.p.read('dist/dev/app/src-1.yaml')).toContain('expiresAt: 2030-01-01T11:00:00Z');
});

test('no fault of the forge removes a preview, nor does a request that closes between two pages', async () => {
  const t = await previews('github');
  forge.pageSize = 2;
  forge.requests = [1, 2, 3, 4].map((number) => ({ number }));
  await t.discover();
  for (const [status, body] of [
    [502, '[]'],
    [403, '{"message":"rate limit"}'],
    [200, '[{"number":3'],
    [200, '[{"number":3}]'],
  ] as const) {
    forge.onPage = (page, response) => page === 2 && Boolean(response.writeHead(status).end(body));
    expect(await t.discover()).toMatchObject({ code: 1, files: [], stderr: expect.stringContaining('page 2') });
  }
  forge.onPage = (page) => {
    if (page === 2) forge.requests = forge.requests.filter(({ number }) => number !== 1);
  };
  expect((await t.discover()).removed).toEqual(['dev/app/src-1']);

  t.env.GITHUB_TOKEN = 'wr0ng';
  const { code, stderr, files } = await t.discover();
  expect([code, files, stderr]).toEqual([1, [], expect.stringContaining('GITHUB_TOKEN')]);
  expect(stderr).not.toContain('wr0ng');
});

test('an address with a password is refused, and not printed', async () => {
  forge = await startForge();
  const settings = `forge: 'github', url: '${forge.url.replace('//', '//me:s3cret@')}', repository: 'acme/shop'`;
  const t = withSource(`from: 'pull-requests', ${settings}, label: 'a', values: () => ({})`);
  const { code, stderr } = await t.discover();
  expect([code, stderr]).toEqual([1, expect.stringContaining('no user, password or query')]);
  expect(stderr).not.toContain('s3cret');
});
