import { parseAllDocuments } from 'yaml';
import { exampleProject, runCli, type TempProject } from '../support';
import { publicKey } from './keys';

const env = { FLEET_NOW: '2030-01-01T10:00:00Z' };
const objects = (project: TempProject, id: string) =>
  parseAllDocuments(project.read(`dist/${id}.yaml`)).map((document) => document.toJS());

async function succeed(project: TempProject, args: string[], now = env) {
  expect(await runCli(args, { cwd: project.root, env: now })).toMatchObject({ code: 0 });
}

test("the peers' Services follow the cluster files", async () => {
  const project = exampleProject();
  const services = () => objects(project, 'nats-eu/nats-peers/peers');
  const names = () => services().map(({ metadata }) => metadata.name);
  expect(names()).toEqual(['nats-nats-eu', 'nats-nats-us']);

  project.write({ 'clusters/edge/cluster.yaml': 'labels: { sveltos-agent: present }\n' });
  await succeed(project, ['synth']);
  expect(names()).toEqual(['nats-edge', 'nats-nats-eu', 'nats-nats-us']);
  expect(services()[0]).toMatchObject({
    metadata: {
      labels: { 'tailscale.com/proxy-class': 'nats' },
      annotations: { 'tailscale.com/tailnet-fqdn': 'nats-edge.example.ts.net' },
    },
    spec: { type: 'ExternalName' },
  });
  expect(project.exists('dist/edge/nats-peers')).toBe(false);

  await succeed(project.remove('clusters/edge'), ['synth']);
  expect(names()).toEqual(['nats-nats-eu', 'nats-nats-us']);
});

describe('scratch', () => {
  const add = (project: TempProject, name: string, ttl: string) => [
    'add',
    `dev/scratch/${name}`,
    '--set-file',
    `keys=${project.path('id.pub')}`,
    '--ttl',
    ttl,
  ];
  const nodePort = (project: TempProject, name: string) =>
    objects(project, `dev/scratch/${name}`).find(({ kind }) => kind === 'Service').spec.ports[0].nodePort;

  test('one expires without touching another, and the last is removed without approval', async () => {
    const project = exampleProject({ 'id.pub': `${publicKey(1)}\r\n` });
    const before = project.tree();
    await succeed(project, add(project, 'short', '1h'));
    await succeed(project, add(project, 'long', '9h'));
    const long = project.read('dist/dev/scratch/long.yaml');
    expect(project.read('clusters/dev/scratch/long.yaml')).toContain(`nodePort: ${nodePort(project, 'long')}`);
    expect(nodePort(project, 'long')).not.toBe(nodePort(project, 'short'));

    await succeed(project, ['expire'], { FLEET_NOW: '2030-01-01T12:00:00Z' });
    expect(project.tree('dist/dev/scratch')).toEqual({ 'dist/dev/scratch/long.yaml': long });

    await succeed(project, ['remove', 'dev/scratch/long']);
    expect(project.tree()).toEqual(before);
  });

  test('one with no deadline is refused', async () => {
    const project = exampleProject({ 'id.pub': publicKey(1) });
    const result = await runCli(add(project, 'demo', '').slice(0, -2), { cwd: project.root, env });
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('needs a deadline') });
  });

  test('an entry with no port gets one from its name alone', async () => {
    const entry = `expiresAt: 2030-01-02\nvalues: { keys: ${publicKey(1)} }\n`;
    const project = exampleProject({ 'clusters/dev/scratch/demo.yaml': entry });
    await succeed(project, ['synth']);
    const port = nodePort(project, 'demo');
    await succeed(project.write({ 'clusters/dev/scratch/another.yaml': entry }), ['synth']);
    expect(nodePort(project, 'demo')).toBe(port);
    expect(port).toBeGreaterThanOrEqual(30100);
    expect(port).toBeLessThanOrEqual(32767);
  });

  test.each([
    ['this is a private key', '-----BEGIN OPENSSH PRIVATE KEY-----\nAAAAC3Nza\n-----END OPENSSH PRIVATE KEY-----\n'],
    ['key 2 is not a whole', `${publicKey(1)}\n${publicKey(2).slice(0, 60)}\n`],
    ['there is no key', '# AAAAC3Nza\n'],
  ])('bad keys are refused unseen, and nothing is saved: %s', async (message, keys) => {
    const project = exampleProject({ 'id.pub': keys });
    const before = project.tree();
    const { code, stdout, stderr } = await runCli(add(project, 'demo', '2h'), { cwd: project.root, env });
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(message) });
    expect(stdout + stderr).not.toContain('AAAAC3Nza');
    expect(project.tree()).toEqual(before);
  });
});
