import { displaySource } from '../../core/call-site';
import { nodeOf } from '../../core/schema-node';
import { writeYaml } from '../../formats/yaml-writer';
import type { KubeObject } from '../../kubernetes/objects';
import type { RenderedCluster } from '../../render/model';
import type { ResolvedCluster, ResolvedFleet, ResolvedInstance } from '../../resolve/model';
import { explainValues } from '../../resolve/values/explain';
import { maskObject } from '../../secrets/objects';
import { hideSecrets, secretTexts } from '../../secrets/values';
import type { ClusterStatus } from '../status';
import type { ReportRow } from './model';
import { pack } from './page';

/** A cluster's part of the page. Only `secrets` holds any, and it never goes there. */
export interface ReportedCluster {
  readonly cluster: ResolvedCluster;
  readonly rows: readonly ReportRow[];
  readonly details: string;
  readonly secrets: readonly string[];
}

/** Describes a cluster's instances, expired ones too, and packs their details. */
export function reportCluster({ cluster, instances }: RenderedCluster, fleet: ResolvedFleet): ReportedCluster {
  const rows: ReportRow[] = [];
  const details: Record<string, unknown> = {};
  const allSecrets = new Set<string>();

  function add(instance: ResolvedInstance, objects: readonly KubeObject[], expired?: true): void {
    const { id, namespace, labels, stage, expiresAt, declared, ignoredValues } = instance;
    const secrets = secretTexts(nodeOf(instance.template.values), instance.values);
    for (const secret of secrets) allSecrets.add(secret);
    const origins = explainValues(instance, fleet.folder);
    const values = origins.map(({ path, value }) => `${path}=${spell(value)}`).join('  ');
    const held = stage.isHeld || undefined;
    rows.push({ id, namespace, labels, wave: stage.wave, release: stage.release, held, expiresAt, expired, values });
    details[id] = {
      ...displaySource(fleet.folder, declared.locate()),
      origins,
      ignoredValues,
      objects: objects.map((object) => describeObject(maskObject(object, secrets))),
    };
  }

  for (const { instance, objects } of instances) add(instance, objects);
  for (const placed of cluster.expired) {
    // Synth never reads an expired instance's values, so a fault there stops nothing.
    const instance = fleet.resolveInstance(placed, []);
    if (instance) add(instance, [], true);
  }
  return { cluster, rows, details: pack(details), secrets: [...allSecrets].sort((a, b) => b.length - a.length) };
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

function describeObject(object: KubeObject): { kind: string; name?: string; yaml: string } {
  return { kind: object.kind, name: object.metadata.name, yaml: writeYaml([object]).replace(/^---\n/, '') };
}

function spell(value: unknown): string {
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}
