import { clusters, defineCommand, instanceId, list as many, required, toggle, where } from '../../cli/command';
import { type Printer, printTable, type Span } from '../../cli/printer';
import { formatSource } from '../../core/problem';
import { quote } from '../../core/text';
import { nodePortsOf, objectName } from '../../kubernetes/objects';
import type { ValueOrigin } from '../../resolve/values/explain';
import type { ComparedField } from './compare';
import type { ExplainResult } from './explain';
import type { ExplainedPatch } from './explain-patches';
import * as commands from './index';

const TEMPLATE_DEFAULT = 'template default';

const list = defineCommand({
  name: 'list',
  summary: 'list instances',
  description: "--where sees each instance's labels and its cluster's. --json adds the values.",
  parameters: { ids: many('[ids...]', 'only the instances whose ids match these globs'), clusters, where },
  examples: [
    { command: "list '*/worker'", description: 'The workers of every cluster' },
    { command: 'list --where env=prod,team=payments --json', description: "One team's production instances" },
  ],
  run: commands.list,
  print({ instances }, out): void {
    if (instances.length === 0) {
      out.line('No instance matches.');
      return;
    }
    const rows = instances.map(
      ({ id, namespace, wave = '', release = '', held, expiresAt = '', expired, file = '' }): Span[] => [
        id,
        namespace,
        wave,
        held ? ['yellow', `${release} (held)`] : release,
        expired ? ['yellow', `${expiresAt} (expired)`] : expiresAt,
        ['dim', file],
      ],
    );
    printTable(out, ['INSTANCE', 'NAMESPACE', 'WAVE', 'RELEASE', 'EXPIRES', 'DECLARED IN'], rows);
  },
});

const explain = defineCommand({
  name: 'explain',
  summary: "show an instance's values, where each came from, and its objects",
  description: '--json holds the whole values and objects, with secrets hidden.',
  parameters: { id: required('<id>', 'the instance, as <cluster>/<template>/<name>') },
  examples: [{ command: 'explain prod-eu/worker/billing', description: 'Find out why it has three replicas' }],
  run: commands.explain,
  print(result, out): void {
    printSummary(result, out);
    if (result.facts.length > 0) {
      out.line();
      const rows = result.facts.map((fact) => [
        fact.path,
        quote(fact.value),
        fact.isDefault ? TEMPLATE_DEFAULT : formatSource(fact),
      ]);
      printTable(out, ['FACT', 'VALUE', 'SET AT'], rows);
    }
    if (result.origins.length > 0) {
      out.line();
      const rows = result.origins.map((origin): Span[] => [
        origin.path,
        quote(origin.value),
        origin.layer === 'schema' ? TEMPLATE_DEFAULT : origin.layer,
        formatSource(origin),
        ['yellow', origin.patched ? `${quote(origin.patched.value)} (${formatSource(origin.patched)})` : ''],
        ['dim', origin.overrides.map(describeOrigin).join(', ')],
      ]);
      printTable(out, ['KEY', 'VALUE', 'LAYER', 'SET AT', 'PATCHED TO', 'OVERRIDES'], rows);
    }
    if (result.patches.length > 0) {
      out.line();
      printTable(out, ['PATCH', 'OBJECT', 'FIELD', 'CHANGE'], result.patches.flatMap(patchRows));
    }
    if (result.objects.length > 0) {
      out.line();
      const rows = result.objects.map((object) => {
        const ports = nodePortsOf(object).map(([, port]) => port);
        return [objectName(object), ports.join(', ')];
      });
      printTable(out, ['OBJECT', 'NODE PORTS'], rows);
    }
  },
});

const render = defineCommand({
  name: 'render',
  summary: "print one instance's YAML, and write nothing",
  description: "It prints what a synth would write to the instance's file in dist/, with secrets hidden.",
  parameters: { id: instanceId, head: toggle('--head', 'render it from the working copy, even if it is pinned') },
  examples: [
    { command: 'render prod-eu/worker/billing', description: 'See its manifests' },
    { command: 'render prod-eu/worker/billing --head', description: 'See what the next release would make of it' },
  ],
  run: commands.render,
  print: ({ yaml }, out) => out.file(yaml),
});

const compare = defineCommand({
  name: 'compare',
  summary: 'show how two instances differ in release, values and objects',
  description: "It leaves out what differs only by each instance's own name, and does not compare secret values.",
  parameters: {
    first: required('<id>', 'an instance'),
    second: required('<other-id>', 'the instance to compare it with'),
  },
  examples: [
    { command: 'compare staging/web/shop prod/web/shop', description: 'See what production does not have yet' },
  ],
  run: commands.compare,
  print({ first, second, isSame, settings, values, objects }, out): void {
    const sections: (readonly [string, readonly ComparedField[]])[] = [
      ['SETTING', settings],
      ['VALUE', values],
      ...objects.map((it) => [`${it.first}`, it.fields] as const),
    ];
    for (const [title, fields] of sections.filter(([, some]) => some.length > 0)) {
      const rows = fields.flatMap(comparedRows);
      printTable(out, [title, first, second], rows);
      out.line();
    }
    for (const one of objects.filter((it) => !it.first || !it.second)) {
      out.line(`Only ${one.first ? first : second} has ${one.first ?? one.second}.`);
    }
    if (isSame) out.line(`${first} and ${second} do not differ.`);
  },
});

/** Two texts of several lines get a row for each line that the other lacks. */
function comparedRows({ path, first, second }: ComparedField): string[][] {
  const show = (value: unknown): string => (value === undefined ? '-' : quote(value));
  const [left = [], right = []] = [first, second].map((text) => (typeof text === 'string' ? text.split('\n') : []));
  const [onlyLeft, onlyRight] = [left.filter((it) => !right.includes(it)), right.filter((it) => !left.includes(it))];
  const length = left.length > 1 && right.length > 1 ? Math.max(onlyLeft.length, onlyRight.length) : 0;
  if (length === 0) return [[path, show(first), show(second)]];
  return Array.from({ length }, (_, at) => [at === 0 ? path : '', onlyLeft[at] ?? '-', onlyRight[at] ?? '-']);
}

function patchRows({ changes, ...source }: ExplainedPatch): string[][] {
  if (changes.length === 0) return [[formatSource(source), '', '', 'none']];
  return changes.map(({ object, path, before, after }) => {
    return [formatSource(source), object, path, path === '' ? 'deleted' : `${quote(before)} → ${quote(after)}`];
  });
}

function printSummary(result: ExplainResult, out: Printer): void {
  const lines = {
    declared: formatSource(result),
    namespace: result.namespace,
    labels: Object.entries(result.labels)
      .map((label) => label.join('='))
      .join(','),
    wave: result.wave,
    release: result.release && `${result.release}${result.held ? ' (held)' : ''}`,
    ignored: result.ignoredValues.length > 0 && `${result.ignoredValues.join(', ')} (unknown to ${result.release})`,
    [result.expired ? 'expired' : 'expires']: result.expiresAt,
    'refers to': result.references.map(({ id, release }) => (release ? `${id} (${release})` : id)).join(', '),
    includes: result.includes.map(({ template, name }) => `${template} as ${name}`).join(', '),
  };
  out.line(['bold', result.id]);
  for (const [name, text] of Object.entries(lines)) if (text) out.line(`  ${name.padEnd(11)}${text}`);
}

function describeOrigin(origin: ValueOrigin): string {
  return `${origin.layer} (${formatSource(origin)})`;
}

export const inspectCommands = [list, explain, render, compare];
