import { CannotRun, compile } from '../../../lib/kubernetes/cel';
import { fromData } from '../../../lib/kubernetes/cel/values';
import { FAILING, SUBJECT, TRUE, TRUE_IN_NEWER } from './expressions';

const run = (source: string) => compile(source).run({ object: fromData(SUBJECT) });

test.each([...TRUE, ...TRUE_IN_NEWER])('%s', (source) => expect(run(source)).toBe(true));

test.each(FAILING)('%s ends in an error', (source) => {
  expect(run(source)).toBeInstanceOf(Error);
  expect(run(source)).not.toBeInstanceOf(CannotRun);
});

test.each([
  ['true || object.kind.shout()', 'it uses the unknown function shout()'],
  ['size(1, 2) > 0', 'it uses the unknown function size()'],
  ['has(params.a)', 'it reads params, which is not known here'],
  ['object.kind ==', 'its syntax is not understood'],
  [`${'('.repeat(20_000)}1`, expect.any(String)],
])('%#: what cannot be run is no verdict', (source, message) => {
  expect(run(source)).toBeInstanceOf(CannotRun);
  expect(run(source)).toMatchObject({ message });
});

test('a name in a text, a field or a loop is not a variable that is read', () => {
  expect([...compile("self.oldSelf == 'oldSelf' && self.all(oldSelf, oldSelf)").reads]).toEqual(['self']);
  expect([...compile('oldSelf.all(oldSelf, true)').reads]).toEqual(['oldSelf']);
});
