import { releaseBadge, stateBadge } from './badges';
import { deadline } from './deadlines';
import { badge, type Child, fill, h, listTable, type Tone } from './dom';
import type { Fleet, Row } from './fleet';
import { formatValue, pairs, place } from './format';
import type { Declaration, Details, ExplainedPatch, ExplainedValue, ShownObject, ValueOrigin } from './model';
import { lineList } from './plan';
import { describeHold, describeSelector } from './rollouts';
import { warningItem } from './warnings';

const OPEN_OBJECTS = 5;
const LAYERS: Readonly<Record<ValueOrigin['layer'], readonly [Tone, string]>> = {
  schema: ['grey', 'template default'],
  fleet: ['violet', 'fleet'],
  template: ['violet', 'release'],
  cluster: ['blue', 'cluster'],
  instance: ['green', 'instance'],
};

const none = (text: string): HTMLElement => h('p.quiet', {}, text);

/** What a panel says of an instance, of one that the plan removes, or of a shared file in the plan. */
export function describeInstance(fleet: Fleet, id: string, { declared, planned }: Details): Child {
  const row = fleet.byId.get(id);
  const warnings = fleet.problems.filter(({ instance }) => instance === id);
  const errors = fleet.status?.flatMap((cluster) => cluster.errors.filter(({ instance }) => instance === id));
  return [
    row ? factList(row, declared) : none('This is a shared file, which belongs to no instance.'),
    errors?.map(({ message }) => h('p.item', {}, badge('red', 'sync error'), ' ', message)),
    warnings.map((it) => warningItem(fleet, { ...it, instance: undefined })),
    planned && planned.length > 0 && [h('h3', {}, 'What the plan does'), lineList(planned)],
    declared && describeDeclaration(declared, row?.absent === 'expired'),
  ];
}

function factList(row: Row, declared: Declaration | undefined): HTMLElement {
  const { id, rollout, live, marks, images } = row;
  const labels = pairs(row.labels).map((pair) => badge('grey', pair));
  const wave = rollout?.waves.find(({ name }) => name === row.wave);
  const hold = rollout?.holds.find((it) => it.id === id);
  const facts: Record<string, Child> = {
    Namespace: row.namespace,
    Wave: wave && [wave.name, h('span.quiet', {}, ` (${describeSelector(wave)})`)],
    Release: declared && releaseBadge(rollout, row.release),
    Held: row.held && hold && describeHold(hold),
    Live: live && [stateBadge(live.state), live.release && ` on ${live.release}`, live.reason && ` ${live.reason}`],
    Plan: marks?.map(stateBadge),
    Deadline: deadline(row),
    Labels: labels.length > 0 && labels,
    Images: images.length > 0 && images.map((image) => h('div.mono', {}, image)),
    'Declared in': declared?.file && h('span.mono', {}, place(declared)),
    'Ignored values': declared?.ignoredValues.join(', '),
  };
  return h(
    'dl',
    {},
    Object.entries(facts).map(([term, fact]) => fact && [h('dt', {}, term), h('dd', {}, fact)]),
  );
}

function describeDeclaration({ origins, patches, objects }: Declaration, hasExpired: boolean): Child {
  const box = (headings: string[], rows: HTMLTableRowElement[]): Child =>
    h('div.scroll.box', {}, listTable(headings, rows));
  return [
    h('h3', {}, 'Values'),
    origins.length > 0 ? box(['Key', 'Value', 'Set by'], origins.map(valueRow)) : none('None.'),
    patches.length > 0 && [h('h3', {}, 'Patches'), box(['Field', 'Change', 'Patch'], patches.flatMap(patchRows))],
    h('h3', {}, 'Objects'),
    objects.length > 0 ? objects.map(objectBox) : none(hasExpired ? 'None, since it has expired.' : 'None.'),
  ];
}

function valueRow(origin: ExplainedValue): HTMLTableRowElement {
  const { path, value, layer, overrides, patched } = origin;
  const lower = overrides.map((it) => h('small', {}, `overrides ${LAYERS[it.layer][1]} ${place(it)}`));
  const patch = patched && h('div', {}, badge('amber', 'patch'), h('span.quiet', {}, place(patched)));
  return h(
    'tr',
    {},
    h('th.mono', { scope: 'row' }, path),
    h('td.mono.prose', {}, formatValue(value), patched && h('b', {}, `, patched to ${formatValue(patched.value)}`)),
    h('td.origin', {}, badge(...LAYERS[layer]), h('span.quiet', {}, place(origin)), lower, patch),
  );
}

function patchRows(patch: ExplainedPatch): HTMLTableRowElement[] {
  const row = (field: Child, change: string): HTMLTableRowElement =>
    h(
      'tr',
      {},
      h('th.mono.prose', { scope: 'row' }, field),
      h('td.mono.prose', {}, change),
      h('td.origin.quiet', {}, place(patch)),
    );
  if (patch.changes.length === 0) return [row(undefined, 'none')];
  return patch.changes.map(({ object, path, before, after }) =>
    row([h('div.quiet', {}, object), path], path === '' ? 'deleted' : `${formatValue(before)} → ${formatValue(after)}`),
  );
}

function objectBox({ kind, name, yaml }: ShownObject, index: number): HTMLElement {
  const code = h('pre');
  const draw = (): void => {
    if (!code.hasChildNodes()) fill(code, yaml.split(/^(?=.)/m).map(highlight));
  };
  const isOpen = index < OPEN_OBJECTS;
  if (isOpen) draw();
  const summary = h('summary', {}, h('b', {}, kind), ` ${name}`);
  return h('details.box', { open: isOpen ? '' : undefined, toggle: draw }, summary, code);
}

function highlight(line: string): Child {
  const [, indent, key, rest] = /^([ -]*)([\w./-]+)(:\s.*)$/s.exec(line) ?? [];
  return key ? [indent, h('span.key', {}, key), rest] : line;
}
