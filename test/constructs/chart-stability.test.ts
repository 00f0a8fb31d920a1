import { gzipSync } from 'node:zlib';
import { mayBeUnstable } from '../../lib/constructs/helm/stability';

const chartOf = (files: Record<string, string>) =>
  new Map(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)]));
const archiveOf = (text: string) => new Map([['', gzipSync(text)]]);

test.each([
  'now: {{ .Values.now | default "randAlpha" | quote }}',
  "{{- /* It isn't called now. */ -}}\n{{- range $keys, $now := .Values.keys }}{{ $now }}{{ end -}}",
  '{{ include (print $.Template.BasePath "/a.yaml") . | sha256sum | trunc 8 }} {{ add 0x1f 1.5e3 -1 }}',
])('%s is stable', (text) => {
  expect(mayBeUnstable(chartOf({ 'templates/a.yaml': text, 'README.md': '{{ now }}' }))).toBe(false);
  expect(mayBeUnstable(archiveOf(text))).toBe(false);
});

test.each([
  '{{ uuidv4 }}',
  '{{-\n(now).Unix }}',
  '{{ $a:=randInt 0 9 }}',
  '{{ "a"|shuffle }}',
  '{{ date "2006" "no time" }}',
  '{{ keys .Values | first }}',
  '{{ tpl .Values.text . }}',
  '{{ (.Files.Glob "*/*").AsConfig }}',
  '{{ aFunctionOfALaterHelm }}',
  '{{ print "}}" (randAlpha 3) }}',
  '{{ print "\\"}}" `}}` \'"\' (randAlpha 3) "" }}',
  '{{ print `a stray quote {{ randAlpha 3 }} and another` }}',
])('%s may be unstable', (text) => {
  expect(mayBeUnstable(chartOf({ 'templates/deep/_a.tpl': `{{ .Values.a }}${text}` }))).toBe(true);
  expect(mayBeUnstable(archiveOf(text))).toBe(true);
});

test('a chart with subcharts, or one that cannot be unpacked, may be unstable', () => {
  expect(mayBeUnstable(chartOf({ 'charts/sub/Chart.yaml': '' }))).toBe(true);
  expect(mayBeUnstable(archiveOf('demo/charts/sub/Chart.yaml\0'))).toBe(true);
  expect(mayBeUnstable(chartOf({ '': 'not gzip' }))).toBe(true);
});
