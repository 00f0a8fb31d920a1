import type { Cluster } from '../config/cluster';
import type { ClusterView, ClusterWithFacts } from '../config/context';
import type { ValuesSchema } from '../config/template';
import { type DataMap, deepFreeze, type FieldPath, isMap, valueAt } from '../core/data';
import { fail } from '../core/errors';
import { type Field, Problems } from '../core/field';
import type { Problem } from '../core/problem';
import { childOf, knowsPath, nodeOf, type SchemaNode } from '../core/schema-node';
import { closest, quote } from '../core/text';
import { problemsOfThrow } from '../core/thrown';
import type { PlacedInstance } from './model';
import type { Rollout } from './rollout/model';
import { layerValues } from './values/layering';
import { readValues } from './values/read-values';

/** Synth runs without the type checker, so a template that declares no facts is told when it reads them. */
export function withoutFacts(view: ClusterView): ClusterView {
  const get = (): never =>
    fail('there are no facts to read here', {
      hint: "Declare them in the template, as facts: z.object({ … }), and read them from the instance's own `cluster`.",
    });
  return Object.freeze(Object.defineProperty(view, 'facts', { get }));
}

interface Reading {
  readonly view: ClusterWithFacts | undefined;
  readonly problems: readonly Problem[];
}

/** One cluster's facts. Each template, and each of its releases, reads them with a schema of its own. */
export class ClusterFacts {
  readonly #readings = new WeakMap<ValuesSchema, Reading>();

  constructor(
    private readonly cluster: Cluster,
    private readonly view: ClusterView,
    private readonly rollouts: ReadonlyMap<string, Rollout>,
    private readonly folder: string,
  ) {}

  /** The cluster as an instance's template sees it. With errors, it adds them to `problems` and gives nothing. */
  viewFor(instance: PlacedInstance, problems: Problem[]): ClusterView | undefined {
    const schema = instance.template.props.facts;
    if (schema === undefined) return this.view;
    const reading = this.#readings.get(schema) ?? this.#read(schema, instance);
    this.#readings.set(schema, reading);
    // They are about the cluster, so a thousand instances report them once.
    problems.push(...reading.problems.filter((problem) => !problems.includes(problem)));
    return reading.view;
  }

  #read(schema: ValuesSchema, { template, stage }: PlacedInstance): Reading {
    const { name, facts, locate } = this.cluster;
    // The cluster's own check has reported this.
    if (facts !== undefined && !isMap(facts)) return { view: undefined, problems: [] };
    const problems = new Problems(this.folder);
    const field = problems.about(this.cluster).at('facts');
    const owner = `${stage.frozenFolder ? `the release ${stage.release} of ` : ''}the template "${stage.template.name}"`;
    const reader = template.name === stage.template.name ? owner : `the part "${template.name}" of ${owner}`;
    const root = nodeOf(schema);
    const given = readValues(facts ?? {}, root, (path, message, hint) => field.atPath(path).error(message, hint));
    const own = declaredPart(given, root, field, [], (path) => this.#isDeclared(path)) as DataMap;
    const input = layerValues(root, [{ layer: 'cluster', values: own, locate }]);
    try {
      const result = schema.safeParse(input);
      for (const issue of field.isValid ? (result.error?.issues ?? []) : []) {
        const path = issue.path as FieldPath;
        const found = valueAt(input, path);
        if (found === undefined && issue.code !== 'custom') {
          const hint = `Set it under "facts", in clusters/${name}/cluster.yaml or in defineCluster().`;
          field.atPath(path).error(`the cluster "${name}" lacks this fact, which ${reader} needs`, hint);
        } else {
          const message = `${reader} does not take ${quote(found)} from the cluster "${name}": ${issue.message}`;
          field.atPath(path).error(message, "Give a value that the template's `facts` schema takes.");
        }
      }
      if (!field.isValid) return { view: undefined, problems: problems.list };
      return { view: Object.freeze({ ...this.view, facts: deepFreeze(result.data as DataMap) }), problems: [] };
    } catch (thrown) {
      const culprit = `on the cluster "${name}", the \`facts\` schema of ${reader}`;
      return { view: undefined, problems: problemsOfThrow(thrown, culprit, this.folder, {}) };
    }
  }

  #isDeclared(path: FieldPath): boolean {
    return [...this.rollouts.values()]
      .flatMap(({ template, pinned }) => [template, ...[...pinned.values()].map((release) => release.template)])
      .some(({ props }) => props.facts !== undefined && knowsPath(nodeOf(props.facts), path));
  }
}

/**
 * Leaves out the keys that a schema lacks, since they are other templates'. One that nobody declares, beside an absent
 * one that it resembles, is misspelt: a default would otherwise be used in silence.
 */
function declaredPart(
  value: unknown,
  node: SchemaNode | undefined,
  field: Field,
  path: FieldPath,
  isDeclared: (path: FieldPath) => boolean,
): unknown {
  const fields = node?.fields;
  if (fields === undefined || !isMap(value)) return value;
  const absent = [...fields.keys()].filter((key) => value[key] === undefined);
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const child = childOf(node, key);
    if (child) return [[key, declaredPart(item, child, field.at(key), [...path, key], isDeclared)]];
    const match = closest(key, absent);
    if (match !== undefined && !isDeclared([...path, key])) {
      field.at(key).error('no template of the fleet declares this fact', `Did you mean "${match}"?`);
    }
    return [];
  });
  return Object.fromEntries(entries);
}
