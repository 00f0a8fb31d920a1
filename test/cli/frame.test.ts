import * as fs from 'node:fs';
import { clusters, defineCommand, dryRun, list, required, where } from '../../lib/cli/command';
import { FleetError } from '../../lib/core/errors';
import { error, warning } from '../../lib/core/problem';
import { version } from '../../package.json';
import { REPO, runCli } from '../support';

const ESCAPE = '\x1b';

function cli(line: string | string[], { run = async (input) => input, ...options } = {}) {
  const echo = defineCommand({
    name: 'echo',
    summary: 'repeat the input',
    parameters: { id: required('<id>', 'an id'), rest: list('[rest...]', 'more'), clusters, where, dryRun },
    examples: [{ command: 'echo a', description: 'Say a' }],
    run,
    print: (result, out) => out.line(['green', result.id]),
    exitCode: (result) => result.code ?? 0,
  });
  return runCli(typeof line === 'string' ? line.split(' ') : line, { cwd: REPO, specs: [echo], ...options });
}

afterEach(() => jest.restoreAllMocks());

test('arguments and flags reach the command under their keys', async () => {
  const { stdout } = await cli('--cwd lib echo a b c --cluster x --cluster=y --dry-run --json');
  expect(JSON.parse(stdout)).toEqual({
    callerFolder: process.cwd(),
    id: 'a',
    rest: ['b', 'c'],
    clusters: ['x', 'y'],
    dryRun: true,
    cwd: `${REPO}/lib`,
  });
});

test.each([
  ['ecko', 'unknown command "ecko"\n  fix: Did you mean "echo"?'],
  ['help ecko', 'unknown command "ecko"'],
  ['echo a --dryrun', "unknown option '--dryrun'\n  fix: Did you mean --dry-run?"],
  ['echo', "missing required argument 'id'"],
  ['echo a --where', 'argument missing'],
  ['echo a --where=', '--where <selector> was given an empty value'],
  ['echo a --where a=b --where c=d', '--where <selector> was given 2 times'],
  ['echo a --cluster --dry-run', '--cluster <name> is followed by another flag'],
  ['--cwd lib', 'no command was given'],
])('"%s" is refused', async (line, message) => {
  expect(await cli(line)).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
  expect(JSON.parse((await cli(`--json ${line}`)).stdout).problems).toHaveLength(1);
});

test('help and the version go to stdout', async () => {
  expect(await cli('--version')).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
  expect((await cli([])).stdout).toMatch(/echo .* repeat the input/);
  expect((await cli('echo --help')).stdout).toContain('Examples:\n  # Say a\n  cdk8s-fleet echo a\n');
  expect(await cli('help echo')).toEqual(await cli('echo -h'));
});

test('a result sets the exit code, and its warnings go to stderr', async () => {
  const run = async () => ({ id: 'a', code: 2, problems: [warning('odd')] });
  expect(await cli('echo a', { run })).toEqual({ code: 2, stdout: 'a\n', stderr: 'warning: odd\n' });
});

test.each([
  [false, 1],
  [true, 3],
])('a failure with refused=%s exits with %d, and gives its problems as JSON', async (refused, code) => {
  const problems = [error('no', { file: 'a.ts', line: 3 })];
  const result = await cli('echo a --json', { run: () => Promise.reject(new FleetError(problems, { refused })) });
  expect(result).toMatchObject({ code, stderr: 'error: no\n  at a.ts:3\n' });
  expect(JSON.parse(result.stdout)).toEqual({ problems });
});

test('a system error shows a stack trace only with FLEET_DEBUG', async () => {
  const run = async () => fs.readFileSync(`${REPO}/gone`);
  expect(await cli('echo a', { run })).toMatchObject({ code: 1, stderr: expect.stringMatching(/^error: ENOENT.*\n$/) });
  expect((await cli('echo a', { run, env: { FLEET_DEBUG: '1' } })).stderr).toContain('frame.test.ts');
});

test('control characters are spelt out, in text, problems and JSON', async () => {
  const id = `a${ESCAPE}[2J\r\u009b\u202e`;
  const shown = 'a\\u001b[2J\\u000d\\u009b\\u202e';
  const run = async () => ({ id, problems: [warning(id)] });
  expect(await cli('echo a', { run })).toMatchObject({ stdout: `${shown}\n`, stderr: `warning: ${shown}\n` });
  const { stdout } = await cli('echo a --json', { run });
  expect(stdout).toMatch(/^[ -~\n]*$/);
  expect(JSON.parse(stdout).id).toBe(id);
});

test('colour is for terminals, unless NO_COLOR is set', async () => {
  expect((await cli('echo a', { isTTY: true })).stdout).toBe(`${ESCAPE}[32ma${ESCAPE}[39m\n`);
  expect((await cli('echo a', { isTTY: true, env: { NO_COLOR: '1' } })).stdout).toBe('a\n');
});

test.each([
  [true, 5000, `\r${ESCAPE}[KRendering 1/2\r${ESCAPE}[K`],
  [true, 200, ''],
  [false, 5000, ''],
])('progress shows only on a terminal in a long run (terminal: %s, %d ms)', async (isTTY, elapsed, stderr) => {
  const clock = jest.spyOn(Date, 'now').mockReturnValue(0);
  async function run(input) {
    clock.mockReturnValue(elapsed);
    for (const done of [1, 2]) input.onProgress({ task: 'Rendering', done, total: 2 });
    return input;
  }
  expect((await cli('echo a', { run, isTTY })).stderr).toBe(stderr);
});
