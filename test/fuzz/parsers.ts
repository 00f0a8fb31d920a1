import { z } from 'zod';
import { parseDuration } from '../../lib/core/duration';
import { failOnErrors } from '../../lib/core/errors';
import { Problems } from '../../lib/core/field';
import { idMatcher, splitIdGlobs } from '../../lib/core/id-glob';
import { nodeOf } from '../../lib/core/schema-node';
import { closest } from '../../lib/core/text';
import { normalizeTimestamp, parseTimestamp } from '../../lib/core/time';
import { readHeader, writeHeader } from '../../lib/formats/header';
import { readManifests } from '../../lib/formats/manifest-reader';
import { readOutputObjects } from '../../lib/formats/output-reader';
import { resolvePlainScalar } from '../../lib/formats/yaml-scalars';
import { writeYaml } from '../../lib/formats/yaml-writer';
import { parseQuantity } from '../../lib/kubernetes/quantity';
import { matches, parseSelector } from '../../lib/kubernetes/selector';
import { readGivenValues } from '../../lib/project/given-values';
import { csvEntries } from '../../lib/resolve/files/csv-entries';
import { readMark, withoutMark } from '../../lib/resolve/files/discovery-mark';
import { instanceOf, listEntries } from '../../lib/resolve/files/entries';
import { parseRollout } from '../../lib/resolve/rollout/rollout-file';
import { readValues } from '../../lib/resolve/values/read-values';
import { widget } from '../formats/samples';

export const SCHEMA = nodeOf(
  z.object({
    text: z.string(),
    n: z.number(),
    on: z.boolean(),
    at: z.date(),
    list: z.array(z.object({ n: z.number() })),
    env: z.record(z.string(), z.string()),
    either: z.union([z.array(z.string()), z.record(z.string(), z.number()), z.number()]),
    any: z.any(),
  }),
);

export const readSet = (set) => readGivenValues({ schemas: [SCHEMA] }, { set });

/** All that happens to a list's entries before their schema checks them. */
function readEntries(entries, problems = new Problems(undefined)) {
  const instances = entries.flatMap((entry) => instanceOf(entry, 'worker', {}, problems));
  const values = instances.map(({ props }) => readValues(props.values, SCHEMA, () => {}));
  entries[0]?.locate(['values', 'n']);
  failOnErrors(problems.list);
  return values;
}

const words = (text) => [' ', ...text.split(' ')];
const KEYS = words('text n on at list env either either.0 either.a any . . [0] [1] [ ] 0 1 99999999999 values labels');
const YAML = [
  ...words('- ? : , [ ] { } " \' \\ # &a *a << ! !!int !!binary !!set | > ~ 1 a %YAML'),
  ': ',
  '- ',
  '\n',
  '\n  ',
  '\n---\n',
];
const OUTPUT = writeYaml([widget({ list: [1, { 'a b': 'on' }, []], text: 'a\nb\n' })]);
const MARK = '# cdk8s-fleet/discovered: {"source":"capi","id":"a"}\n';

/** Each has the tokens of its syntax, and samples that it accepts. `isYaml` ones go through the slower `yaml` package. */
export const PARSERS = [
  {
    name: 'a selector',
    read: (text) => matches(parseSelector(text), { a: 'b' }),
    tokens: words('a b = == != ! , ( ) in notin / . -'),
    samples: ['a=b,c in (d, e),!f,example.com/g notin (h)'],
  },
  { name: 'a duration', read: parseDuration, tokens: words('0 1 9 w d h m s . -'), samples: ['1w2d 3h4m5s'] },
  {
    name: 'a time',
    read: (text) => [parseTimestamp(text)?.toISOString(), normalizeTimestamp(text)],
    tokens: words('2027 0000 9999 01 12 24 31 60 - / . : , T Z + PM UTC Jan'),
    samples: ['2027-01-31T12:00:00.5+01:00', 'Jan 31, 2027 2:00 PM UTC'],
  },
  {
    name: 'a quantity or a plain scalar',
    read: (text) => [parseQuantity(text), resolvePlainScalar(text)],
    tokens: words('0 1 9 . _ e - + m Ki 0x 0o 0b'),
    samples: ['1.5Gi', '12e3', '0o17'],
  },
  {
    name: 'an id glob',
    read: (text) => idMatcher(splitIdGlobs(text))(`prod/worker/${'a'.repeat(63)}`),
    tokens: words('a * ** ? / , - . " prod'),
    samples: ['prod/*/a*, **/a?'],
  },
  {
    name: 'a misspelt word',
    read: (text) => closest(text, ['replicas', `${text}s`]),
    tokens: words('a b İ'),
    samples: ['replica'],
  },
  {
    name: 'the key of --set',
    read: (text) => readSet({ [text]: '1' }),
    tokens: KEYS,
    samples: ['list[0].n', 'env.a.b'],
  },
  {
    name: 'the value of --set',
    read: (text) => readSet({ n: text, on: text, at: text, either: text, any: text }),
    tokens: [...YAML, ...words('0 . _ e 2027-01-31')],
    samples: ['12.5', '2027-01-31'],
    isYaml: true,
  },
  {
    name: 'a header',
    read: (text) => readHeader(text, 'a.yaml'),
    tokens: [...words('# : " \\ [ ] { id values a 1'), '\n# ', '\n#   '],
    samples: [writeHeader({ id: 'a/b/c', expiresAt: '2027-01-31T00:00:00Z', values: { 'a b': [1], c: 'd' } })],
  },
  {
    name: 'the mark of "discover"',
    read: (text) => [readMark(text, 'a.yaml', { cluster: 'a', isDiscovered: true }), withoutMark(text)],
    tokens: [...words('# --- " { } [ a'), '\n', '\r', MARK],
    samples: [`# a\n---\n${MARK}labels: {}\n`],
  },
  {
    name: 'a CSV list',
    read: (text) => {
      const problems = new Problems(undefined);
      return readEntries(csvEntries(text, 'a.csv', SCHEMA, problems.list), problems);
    },
    tokens: [...KEYS, ...words('name , , ; | " "" sep='), '\n', '\r', '\t'],
    samples: ['name,n,list[0].n,either.0,any.a,labels.a\r\na,1,2,x,"b ""c""",d\r\n', 'sep=;\nname;text\na;b\n'],
  },
  {
    name: 'a JSON list',
    read: (text) => readEntries(listEntries(text, 'a.json')),
    tokens: [...words('[ ] { } , : " \\ \\u 1 - . e null true "name" "values"'), '\n'],
    samples: ['[{"name": "a", "values": {"n": 1.10, "text": "\\u00e9", "any": [null]}}]'],
  },
  {
    name: 'a YAML list',
    read: (text) => readEntries(listEntries(text, 'a.yaml')),
    tokens: [...YAML, 'name', 'values'],
    samples: [
      '- name: a\n  values: &a { n: 1, any: [x] }\n- name: b\n  expiresAt: 2027-01-31\n  values:\n    <<: *a\n',
    ],
    isYaml: true,
  },
  {
    name: 'rollout.yaml',
    read: (text) => parseRollout(text, 'rollout.yaml'),
    tokens: [...YAML, ...words('version waves holds head release since v1 toString')],
    samples: ['version: 1\nwaves:\n  a: { release: v2, since: 2027-01-31 }\nholds: { a/b/c: v1 }\nrolledBack: [v3]\n'],
    isYaml: true,
  },
  {
    name: 'a manifest',
    read: (text) => readManifests(text, 'a.yaml').map(({ lineOf }) => lineOf(['metadata', 'name', 0])),
    tokens: [...YAML, ...words('kind List items metadata')],
    samples: [OUTPUT, 'kind: List\nitems:\n- &a {apiVersion: v1, kind: A, metadata: {name: a}}\n- <<: *a\n'],
    isYaml: true,
  },
  {
    name: 'a file of dist/',
    read: (text) => readOutputObjects(text, 'a.yaml'),
    tokens: YAML,
    samples: [OUTPUT],
    isYaml: true,
  },
  {
    name: 'text that is written as YAML',
    read: (text) => writeHeader({ id: text, values: { [text]: text } }) + writeYaml([widget({ [text]: text })]),
    tokens: [...YAML, ...words('e 0 . Mi')],
    samples: ['a: b\n c\n', '100m'],
  },
];
