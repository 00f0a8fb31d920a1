import fc from 'fast-check';
import { runCli, tempProject } from '../../support';

const WAVES = ['canary', 'early', 'rest'];
const OPERATIONS = [
  'edit',
  'edit',
  'release',
  'release',
  'promote',
  'promote',
  'promote',
  'rollback',
  'hold',
  'add',
  'remove',
];

/** What the fleet should do, in as few words as possible. Each cluster is a wave, and releases count from 1. */
class Model {
  code = 0;
  /** The code of each release. */
  releases = [0];
  pins: Record<string, number> = { early: 1, rest: 1 };
  holds = new Map<string, number>();
  rolledBack = new Set<number>();
  /** Besides one instance in each wave, which is never held or removed. */
  added = new Set<string>();

  /** Infinity for a working copy that is no release. */
  levelOf(wave: string) {
    return this.pins[wave] ?? (this.releases.indexOf(this.code) + 1 || Number.POSITIVE_INFINITY);
  }

  expected(id: string) {
    const release = this.holds.get(id) ?? this.pins[id.split('/')[0]];
    return release ? `v${release} code-${this.releases[release - 1]}` : `head code-${this.code}`;
  }

  /** Each operation gives the command line, and its exit code. */
  edit() {
    this.code++;
    return ['synth', 0];
  }

  release() {
    if (!this.releases.includes(this.code)) {
      this.releases.push(this.code);
      delete this.pins.canary;
    }
    return ['release web', 0];
  }

  promote() {
    const newest = this.releases.length;
    const at = WAVES.findIndex((wave) => this.pins[wave] < newest);
    if (at < 0 || this.rolledBack.has(newest)) return ['promote web --offline', 0];
    const isOpen = at > 0 && this.levelOf(WAVES[at - 1]) === newest;
    if (isOpen) this.pins[WAVES[at]] = newest;
    return ['promote web --offline', isOpen ? 0 : 3];
  }

  rollback(pick: number) {
    const targets = this.releases
      .map((_, at) => at + 1)
      .filter((one) => one <= this.pins.rest && !this.rolledBack.has(one));
    const to = targets[pick % targets.length];
    for (const wave of WAVES.filter((one) => this.levelOf(one) > to)) {
      this.rolledBack.add(this.levelOf(wave));
      this.pins[wave] = to;
    }
    return [`rollback web --to v${to}`, 0];
  }

  hold(pick: number) {
    const id = idOf(pick);
    if (!this.added.has(id)) return this.add(pick);
    if (this.holds.delete(id)) return [`unhold ${id}`, 0];
    const level = this.levelOf(id.split('/')[0]);
    if (Number.isFinite(level)) this.holds.set(id, level);
    return [`hold ${id}`, Number.isFinite(level) ? 0 : 1];
  }

  add(pick: number) {
    if (this.added.has(idOf(pick))) return this.hold(pick);
    this.added.add(idOf(pick));
    return [`add ${idOf(pick)}`, 0];
  }

  remove(pick: number) {
    this.holds.delete(idOf(pick));
    return [`remove ${idOf(pick)}`, this.added.delete(idOf(pick)) ? 0 : 1];
  }
}

const idOf = (pick: number) => `${WAVES[pick % 3]}/web/extra`;

async function releasedProject() {
  const waves = WAVES.map((name) => ({ name, where: `wave=${name}`, follow: name === 'canary' ? 'head' : undefined }));
  const project = tempProject({
    'lib/image.ts': "export const image = 'web:code-0';",
    'apps/web/index.ts': `import { defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
      import { image } from '../../lib/image';
      export default defineTemplate({ name: 'web', render: (scope) => void new TemplatedDeployment(scope, 'main', { image }) });`,
    'clusters/index.ts': `import { defineFleet } from 'cdk8s-fleet';
      import web from '../apps/web';
      export default defineFleet({ name: 'f', root: __dirname + '/..', templates: [web], waves: ${JSON.stringify(waves)} });`,
  });
  for (const name of WAVES) {
    project.write({
      [`clusters/${name}/cluster.yaml`]: `labels: { wave: ${name} }`,
      [`clusters/${name}/web/fixed.yaml`]: '{}',
    });
  }
  expect(await runCli(['release', 'web'], { cwd: project.root })).toMatchObject({ code: 0 });
  return project;
}

const step = fc.tuple(fc.constantFrom(...OPERATIONS), fc.nat(5));
const sequences = fc.sample(fc.array(step, { minLength: 35, maxLength: 35 }), {
  seed: 6,
  numRuns: Number(process.env.FLEET_RUNS ?? 3),
  unbiased: true,
});

test.each(sequences.map((steps) => [steps]))(
  'sequence %#: each instance renders what the model says, with the bytes that it had before',
  async (steps) => {
    const project = await releasedProject();
    const model = new Model();
    const bytes = new Map<string, string>();
    const done: string[] = [];
    for (const [operation, pick] of steps) {
      const [command, code] = model[operation](pick);
      project.write({ 'lib/image.ts': `export const image = 'web:code-${model.code}';` });
      done.push(command);
      const result = await runCli(command.split(' '), { cwd: project.root });
      expect({ done, ...result }).toMatchObject({ done, code, stderr: result.stderr });

      const ids = [...WAVES.map((wave) => `${wave}/web/fixed`), ...model.added].sort();
      const files = project.list('dist').filter((file) => file.includes('/web/'));
      const found = files.map((file) =>
        /# id: (\S+)\n# release: (\S+)[\s\S]*(code-\d+)/.exec(project.read(file))?.slice(1).join(' '),
      );
      expect({ done, found }).toEqual({ done, found: ids.map((id) => `${id} ${model.expected(id)}`) });
      files.forEach((file, at) => {
        expect(project.read(file)).toBe(bytes.get(found[at]) ?? project.read(file));
        bytes.set(found[at], project.read(file));
      });
    }
  },
);
