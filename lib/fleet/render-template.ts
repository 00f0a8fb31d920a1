import * as path from 'node:path';
import type { ClusterProps } from '../config/cluster';
import type { FleetProps } from '../config/fleet';
import type { Instance, InstanceProps } from '../config/instance';
import { isDefined } from '../config/schemas';
import type { AnyTemplate } from '../config/template';
import type { Locate } from '../core/call-site';
import { fail } from '../core/errors';
import { quote } from '../core/text';
import type { KubeObject } from '../kubernetes/objects';
import { findProject } from '../project/project';
import { Build } from './build';

/** One instance's settings, and as much of a cluster and a fleet as its template needs. */
export interface RenderTemplateOptions<Values = Record<string, unknown>>
  extends Omit<InstanceProps<Values>, 'expiresAt'>,
    Pick<FleetProps, 'aspects' | 'context' | 'crds' | 'policies'> {
  /** The instance's name. @default 'test' */
  readonly name?: string;
  /** The instance renders even if this is past. */
  readonly expiresAt?: InstanceProps['expiresAt'];
  /** Its `instances` are the others that the template can see and refer to. @default a cluster named `test` */
  readonly cluster?: Partial<Omit<ClusterProps, 'delivery' | 'managed'>>;
  /** Where `file()` finds `apps/` and `clusters/`. @default the project that the calling file is in */
  readonly root?: string;
}

/** Before every deadline, so that a test holds on any day. */
const NOW = new Date(0);

export function renderTemplate(template: AnyTemplate, options: RenderTemplateOptions, locate: Locate): KubeObject[] {
  if (!isDefined(template) || !('instance' in template)) {
    fail(`renderTemplate takes a template, found ${quote(template)}`, { hint: 'Give the result of defineTemplate().' });
  }
  const { name = 'test', cluster: given, root: givenRoot, aspects, context, crds, policies, ...props } = options;
  const root = path.resolve(givenRoot ?? findProject(path.dirname(locate()?.file ?? '.'))?.root ?? '.');
  const instance: Instance = { template: template.name, name, props, locate, madeBy: () => template };
  const instances = [instance, ...[given?.instances ?? []].flat()];
  const cluster = { ...given, name: given?.name ?? 'test', instances, delivery: false as const, managed: true, locate };
  const declared = [...instances, ...[given?.defaults ?? []].flat()];
  const templates = [...new Set(declared.flatMap((one) => one?.madeBy?.() ?? []))];
  const fleet = { name: 'test', root, templates, clusters: [cluster], aspects, context, crds, policies, locate };

  const [built] = [...new Build({ fleet, root, isCodeOnly: true }, { now: NOW }).clusters()];
  return built?.rendered.instances.find((one) => one.instance.declared === instance)?.objects ?? [];
}
