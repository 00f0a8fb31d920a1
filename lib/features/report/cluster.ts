import { displaySource } from '../../core/call-site';
import { nodeOf } from '../../core/schema-node';
import { writeYaml } from '../../formats/yaml-writer';
import { imagesIn } from '../../kubernetes/images';
import type { KubeObject } from '../../kubernetes/objects';
import type { RenderedCluster } from '../../render/model';
import type { ResolvedFleet, ResolvedInstance } from '../../resolve/model';
import { maskObject } from '../../secrets/objects';
import { hideSecrets, secretTexts } from '../../secrets/values';
import type { PatchRecorder } from '../inspect';
import type { ClusterStatus } from '../status';
import type { Details, ReportRow, RowValue, ShownObject } from './model';
import type { ClusterContent } from './planned';

interface ReportedCluster extends ClusterContent {
  /** For masking the cluster's status. They are never written to the page. */
  readonly secrets: readonly string[];
}

/** Describes a cluster's instances, expired ones too. */
export function reportCluster(
  { cluster, instances }: RenderedCluster,
  fleet: ResolvedFleet,
  recorder: PatchRecorder,
): ReportedCluster {
  const rows: ReportRow[] = [];
  const details: Record<string, Details> = {};
  const allSecrets = new Set<string>();

  function add(instance: ResolvedInstance, objects: readonly KubeObject[], absent?: 'expired'): void {
    const { id, namespace, labels, stage, expiresAt, declared, ignoredValues } = instance;
    const secrets = secretTexts(nodeOf(instance.template.values), instance.values);
    for (const secret of secrets) allSecrets.add(secret);
    const masked = objects.map((object) => maskObject(object, secrets));
    const { origins, patches } = recorder.explain(instance, fleet.folder);
    const values = origins.map(
      ({ path, value, patched }): RowValue => (patched ? [path, value, patched.value] : [path, value]),
    );
    const images = imagesIn(masked);
    const { wave, release, isHeld } = stage;
    rows.push({ id, namespace, labels, wave, release, held: isHeld || undefined, expiresAt, absent, values, images });
    const source = displaySource(fleet.folder, declared.locate());
    details[id] = { declared: { ...source, origins, patches, ignoredValues, objects: masked.map(describeObject) } };
  }

  for (const { instance, objects } of instances) add(instance, objects);
  for (const placed of cluster.expired) {
    // Synth never reads an expired instance's values, so a problem in them is ignored here too.
    const instance = fleet.resolveInstance(placed, []);
    if (instance) add(instance, [], 'expired');
  }
  return { rows, details, secrets: [...allSecrets].sort((a, b) => b.length - a.length) };
}

/** A server's message may quote the object that it refused. */
export function maskStatus(status: ClusterStatus, secrets: readonly string[]): ClusterStatus {
  const hide = <T extends { readonly reason?: string }>(item: T): T =>
    item.reason === undefined ? item : { ...item, reason: hideSecrets(item.reason, secrets) };
  return {
    ...hide(status),
    syncs: status.syncs.map(hide),
    errors: status.errors.map((error) => ({ ...error, message: hideSecrets(error.message, secrets) })),
    instances: status.instances.map(hide),
  };
}

function describeObject(object: KubeObject): ShownObject {
  return { kind: object.kind, name: object.metadata.name, yaml: writeYaml([object]).replace(/^---\n/, '') };
}
