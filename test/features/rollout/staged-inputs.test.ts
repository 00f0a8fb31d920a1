import fc from 'fast-check';
import { fleetWith, released, TEMPLATE } from './settings-fleet';

const NAMES = ['a', 'b', 'c', 'd', 'e'];
const rows = (tag: string) => `name,env.ROW\n${NAMES.map((name) => `${name},${tag}\n`).join('')}`;
const SOURCE =
  `import { readFileSync } from 'node:fs';\nimport part from 'acme-part';\nimport plain from 'plain';\nimport { word } from '../word';\n${TEMPLATE}`
    .replace("name: 'web',", "name: 'web', facts: z.object({ zone: z.string().default('z') }),")
    .replace('{ values })', '{ values, cluster, file })')
    .replace(
      "EDITION: 'one'",
      `EDITION: 'x0', part: part(), plain: plain(), word, zone: cluster.facts.zone, own: readFileSync(file('own.txt'), 'utf8'),
      theirs: readFileSync(cluster.file('theirs.txt'), 'utf8')`,
    );
// Node loads a package once in a process, so what changes is one of its files.
const PACKAGE = "module.exports = () => require('node:fs').readFileSync(__dirname + '/data', 'utf8');";
const FILES = {
  'apps/web/index.ts': SOURCE,
  'apps/web/own.txt': 'x0',
  'apps/word.ts': "export const word = 'x0';",
  'apps/node_modules/acme-part/package.json': '{ "version": "1.0.0", "peerDependencies": { "cdk8s-fleet": "*" } }',
  'apps/node_modules/acme-part/index.js': PACKAGE,
  'apps/node_modules/acme-part/data': 'x0',
  'apps/node_modules/plain/package.json': '{ "version": "1.0.0" }',
  'apps/node_modules/plain/index.js': PACKAGE,
  'apps/node_modules/plain/data': 'x0',
  'apps/web/release-values.yaml': 'tag: x0\n',
  'clusters/index.ts': fleetWith("web.defaults({ env: { FLEET: 'x0' } })"),
  'clusters/prod/cluster.yaml': 'facts: { zone: x0 }\ndefaults: { web: { env: { CLUSTER: x0 } } }\n',
  'clusters/prod/web.yaml': '[]\n',
  'clusters/prod/web.csv': rows('x0'),
  ...Object.fromEntries(['canary', 'early', 'prod'].map((name) => [`clusters/${name}/files/theirs.txt`, 'x0'])),
};

/** Each kind of input, as a file and the text before its value. */
const STAGED = {
  code: ['apps/web/index.ts', "EDITION: '"],
  import: ['apps/word.ts', ''],
  file: ['apps/web/own.txt', ''],
  package: ['apps/node_modules/acme-part/data', ''],
  releaseValues: ['apps/web/release-values.yaml', ''],
  fleetDefaults: ['clusters/index.ts', "FLEET: '"],
  clusterDefaults: ['clusters/prod/cluster.yaml', 'CLUSTER: '],
};
const UNSTAGED = {
  fact: ['clusters/prod/cluster.yaml', 'zone: '],
  clusterFile: ['clusters/prod/files/theirs.txt', ''],
  column: ['clusters/prod/web.csv', ''],
  otherPackage: ['apps/node_modules/plain/data', ''],
};
const INPUTS = { ...STAGED, ...UNSTAGED };
const KINDS = Object.keys(INPUTS);

test('whatever is edited, later waves keep their bytes or the edit is refused, and a rollback restores them', async () => {
  const [numRuns, seed] = [Number(process.env.FLEET_RUNS ?? 1), Number(process.env.FLEET_SEED ?? 15)];
  const orders = fc.shuffledSubarray(KINDS, { minLength: KINDS.length });
  const plays = fc.asyncProperty(
    orders,
    fc.constantFrom(...NAMES),
    fc.integer({ min: 1, max: 2 }),
    async (order, own, promotions) => {
      const { p, must, refused } = await released(FILES);
      // An instance's own entry applies at once, and to it alone.
      const untouched = p.tree('dist/prod');
      await must(`set prod/web/${own} replicas=3`);
      const changed = Object.entries(p.tree('dist/prod')).filter(([file, text]) => untouched[file] !== text);
      expect(changed.map(([file]) => file).filter((file) => file.includes('/web/'))).toEqual([
        `dist/prod/web/${own}.yaml`,
      ]);

      const later = () => ({ ...p.tree('dist/early'), ...p.tree('dist/prod') });
      const before = later();
      for (const kind of order) {
        const [file, lead] = INPUTS[kind];
        const text = p.read(file);
        p.write({ [file]: text.replaceAll(`${lead}x0`, `${lead}new-${kind}`) });
        if (kind in STAGED) await must('synth');
        else {
          expect(await refused('synth')).toContain('--allow-unstaged');
          p.write({ [file]: text });
        }
        expect({ kind, ...later() }).toEqual({ kind, ...before });
      }
      await must('release web');
      expect(later()).toEqual(before);
      for (let step = 0; step < promotions; step++) await must('promote web --offline');
      const arrived = Object.keys(STAGED).filter((kind) => p.read('dist/prod/web/a.yaml').includes(`new-${kind}`));
      expect(arrived).toEqual(promotions === 2 ? Object.keys(STAGED) : []);
      expect(p.read('dist/early/web/a.yaml')).toContain('new-fleetDefaults');
      await must('rollback web');
      expect(later()).toEqual(before);
    },
  );
  await fc.assert(plays, { numRuns, seed, endOnFailure: true });
}, 600_000);
