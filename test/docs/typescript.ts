import { transform } from 'esbuild';
import { loadModule } from '../../lib/project/loader/load-module';
import type { TempProject } from '../support';

/** Checks the syntax of statements, or of some properties of an object. */
export async function checkSyntax(text: string) {
  const parse = (code: string) => transform(code.replaceAll('…', ''), { loader: 'ts' });
  await parse(`({${text}\n})`).catch(() => parse(text));
}

/** Runs a file of a project, and then any tests that it declares, since jest cannot nest them. */
export async function runFile(project: TempProject, file: string) {
  const bodies: (() => unknown)[] = [];
  const real = { test, it, describe, expect };
  const collect = Object.assign((_title: string, body: () => unknown) => bodies.push(body), {
    each: (rows: unknown[]) => (_title: string, body: (...row: unknown[]) => unknown) =>
      bodies.push(...rows.map((row) => () => body(...[row].flat()))),
  });
  // A page has no stored snapshot, so there only has to be something to store.
  const expectAny = (value: unknown) => ({ ...real.expect(value), toMatchSnapshot: real.expect(value).toBeTruthy });
  Object.assign(globalThis, {
    test: collect,
    it: collect,
    describe: collect,
    expect: Object.assign(expectAny, real.expect),
  });
  try {
    await loadModule(project.path(file), project.root);
    for (const body of bodies) await body();
  } finally {
    Object.assign(globalThis, real);
  }
}
