import type { StringMap } from '../../core/data';
import { FleetError, fail } from '../../core/errors';
import { error } from '../../core/problem';
import { quote, suggest } from '../../core/text';
import type { ClusterOutput } from '../../fleet/build';
import { changeSources, type EditOptions, type EditResult } from '../../fleet/change-sources';
import { DNS_LABEL_RULE, isDnsLabel } from '../../kubernetes/names';
import type { KubeObject } from '../../kubernetes/objects';
import { writeInstanceFile } from '../../project/edit/instance-file';
import * as entries from '../../project/entries';
import { createFile, schemaComments } from '../../project/entries';
import { type GivenValues, readGivenValues } from '../../project/given-values';
import { resolveProject } from '../../project/resolve-project';
import { refuseSecretValues, type SecretOptions } from '../../project/secret-values';
import { allocateValues, requireFreeNumbers } from './allocate';
import { deadlineOf } from './deadline';

export interface AddOptions extends EditOptions, GivenValues, SecretOptions {
  /** `<cluster>/<template>/<name>`. */
  readonly id: string;
  /** How long it lives, such as `2h` or `7d`. */
  readonly ttl?: string;
  /** Its deadline, in place of `ttl`. */
  readonly expiresAt?: string | Date;
  readonly namespace?: string;
  readonly labels?: StringMap;
  readonly annotations?: StringMap;
}

export interface NodePort {
  /** The Service's name. */
  readonly service: string;
  readonly port: number;
  readonly nodePort: number;
}

export interface AddResult extends EditResult {
  readonly id: string;
  readonly expiresAt?: string;
  /** The numbers chosen for values whose schema has `.meta({ allocate })`. */
  readonly allocated: Readonly<Record<string, number>>;
  /** The node ports that its Services ask for. */
  readonly nodePorts: readonly NodePort[];
}

export async function add(options: AddOptions): Promise<AddResult> {
  const { id, namespace, labels, annotations } = options;
  const parts = entries.splitId(id);
  if (!isDnsLabel(parts.name)) fail(`${quote(parts.name)} is not a valid name`, { hint: DNS_LABEL_RULE });
  return changeSources(options, (draft) => {
    const fleet = resolveProject(draft.project, draft);
    const cluster = entries.targetCluster(fleet, parts.cluster);
    const rollout = fleet.rollouts.get(parts.template);
    if (rollout === undefined) {
      const hint = suggest(parts.template, fleet.templates.keys());
      throw new FleetError([...fleet.problems, error(`the fleet has no template ${quote(parts.template)}`, { hint })]);
    }
    const { template } = rollout;
    const destination = { fleet, cluster, template, name: parts.name };
    const given = readGivenValues(rollout, options);
    refuseSecretValues(rollout, given, options);
    requireFreeNumbers(destination, given, 'Leave it out to get a free one.');
    const allocated = allocateValues(destination, given);
    const textWith = (expiresAt: string | undefined): string =>
      writeInstanceFile(
        { namespace, expiresAt, labels, annotations, values: { ...given, ...allocated } },
        schemaComments(draft.project, template.name),
      );

    const file = entries.ownFileOf(parts);
    let expiresAt = deadlineOf(options, draft.now);
    const existing = entries.entriesOf(fleet).get(id);
    if (existing === undefined) createFile(draft, file, textWith(expiresAt));
    else {
      // If this same command was killed before it wrote all the output, finish it.
      if (options.ttl !== undefined) expiresAt = existing.expiresAt ?? expiresAt;
      const isSame = cluster.instances.includes(existing) && draft.edits.read(file) === textWith(expiresAt);
      const isDone = entries.isInOutput(draft.project, parts) && !(file in draft.journal.edit.files);
      if (!isSame || isDone) entries.failOnExisting(fleet, existing);
    }

    const nodePorts: NodePort[] = [];
    const onCluster = ({ name, cluster: built, files }: ClusterOutput): void => {
      if (name === cluster.name && !built?.instances.some((placed) => placed.id === id)) {
        fail('a file with this name is not read as an instance', { file, hint: 'Choose another name.' });
      }
      for (const output of files) if (output.id === id) nodePorts.push(...output.objects.flatMap(nodePortsOf));
    };
    return { details: { id, ...(expiresAt && { expiresAt }), allocated, nodePorts }, onCluster, before: fleet };
  });
}

function nodePortsOf({ apiVersion, kind, metadata, spec }: KubeObject): NodePort[] {
  if (apiVersion !== 'v1' || kind !== 'Service') return [];
  const ports = (spec as { ports?: { port: number; nodePort?: number }[] } | undefined)?.ports ?? [];
  return ports.flatMap(({ port, nodePort }) => (nodePort ? [{ service: metadata.name, port, nodePort }] : []));
}
