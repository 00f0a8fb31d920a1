import type { LabelSelector } from 'kubernetes-types/meta/v1';
import { type DataMap, ownValue, type StringMap } from '../../core/data';
import { problemsOf } from '../../core/errors';
import type { Field } from '../../core/field';
import { quote } from '../../core/text';
import type { ContainerPort, PodTemplateSpec, VolumeMount } from '../../kubernetes/api-types';
import { DNS_LABEL_RULE, isDnsLabel, isDnsSubdomain } from '../../kubernetes/names';
import type { KubeMetadata, KubeObject } from '../../kubernetes/objects';
import { matches, parseSelector, type Selector, type Where } from '../../kubernetes/selector';
import { layerOverDefault, type WorkloadProps } from './layers';
import { buildPorts } from './pod';
import type { ObjectSettings, ReplicatedSettings, WorkloadSettings } from './settings';
import type { Shapes } from './shape';

const SHORTEN = 'Shorten the instance name or the construct id, or set "name".';
const NAME_RULE = 'Use lower-case letters, digits, "-" and ".", starting and ending with a letter or digit.';

/** The settings that each make an object of their own. */
type Companion = 'service' | 'autoscaling' | 'disruptionBudget' | 'ingress' | 'serviceAccount' | 'headlessService';

/** What sets one kind of workload apart from the others. */
export interface WorkloadKind<Settings extends WorkloadSettings = WorkloadSettings> {
  readonly apiVersion: string;
  readonly kind: string;
  /** The label that selects its pods. Each kind has its own, so that a Service never picks a Job of the same name. */
  readonly label: string;
  /** Why its name can have only 52 characters, if that is so. */
  readonly whyShortName?: string;
  readonly shapes: Shapes<Settings>;
  /** Mounts of the main container that only this kind has. */
  mounts?(workload: Workload<Settings>): VolumeMount[];
  spec(workload: Workload<Settings>, template: PodTemplateSpec): object;
  /** The objects that come after the workload, by construct id. */
  companions?(workload: Workload<Settings>): Record<string, KubeObject | undefined>;
}

const SHORT_NAME = 52;

/** One construct's settings, and what its objects share: their names, and how they find and reach its pods. */
export class Workload<Settings extends WorkloadSettings = WorkloadSettings> {
  readonly selector: LabelSelector;
  readonly podLabels: Record<string, string>;
  readonly ports: ContainerPort[];

  constructor(
    readonly kind: Pick<WorkloadKind, 'kind' | 'label' | 'whyShortName'>,
    readonly name: string,
    readonly settings: Settings,
    readonly props: WorkloadProps,
    readonly root: Field,
  ) {
    const { namespace, selector, podLabels }: ReplicatedSettings = settings;
    const { label, whyShortName } = kind;
    this.checkName(name, root);
    if (namespace !== undefined && !isDnsLabel(namespace)) {
      root.at('namespace').error(`${quote(namespace)} is not a valid namespace`, DNS_LABEL_RULE);
    }
    if (whyShortName !== undefined && name.length > SHORT_NAME) {
      const message = `${quote(name)} has ${name.length} characters, and only ${SHORT_NAME} fit: ${whyShortName}`;
      root.at('name').error(message, SHORTEN);
    } else if (selector === undefined && name.length > 63) {
      const message = `${quote(name)} has ${name.length} characters, and the selector's label holds at most 63`;
      root.at('name').error(message, SHORTEN);
    }
    const isWhole = selector && ('matchLabels' in selector || 'matchExpressions' in selector);
    this.selector = isWhole ? selector : { matchLabels: (selector as StringMap) ?? { [label]: name } };
    this.podLabels = { ...this.selector.matchLabels, ...podLabels };
    if (selector !== undefined) this.checkAdopted(selector as Where);
    else if (podLabels && (ownValue(podLabels, label) ?? name) !== name) {
      root.at('podLabels').at(label).error("is the selector's label", 'Remove it, or use another key.');
    }
    this.ports = buildPorts(settings, root);
  }

  configMap(suffix: string, data: StringMap | undefined, binaryData?: StringMap): KubeObject {
    const { namespace, labels } = this.settings;
    const name = this.name + suffix;
    if (name.length > 253) this.checkName(name, this.root);
    return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace, labels }, data, binaryData };
  }

  companionMetadata(setting: Companion, { name, annotations }: ObjectSettings): KubeMetadata {
    if (name !== undefined) this.checkName(name, this.root.at(setting));
    // Merged again from the props, so that a `null` can also remove one of the shared labels.
    const own = (this.props as DataMap)[setting] as ObjectSettings | null | undefined;
    const inherited = (this.props.template as DataMap | undefined)?.[setting] as ObjectSettings | undefined;
    const isInherited = own === undefined || (typeof own === 'object' && own !== null);
    const labels = layerOverDefault(this.settings.labels, isInherited ? inherited?.labels : undefined, own?.labels);
    return { name: name ?? this.name, namespace: this.settings.namespace, labels: labels as StringMap, annotations };
  }

  private checkName(name: unknown, owner: Field): void {
    if (isDnsLabel(name) || (typeof name === 'string' && isDnsSubdomain(name))) return;
    const hint = String(name).length > 253 ? 'Use at most 253 characters.' : NAME_RULE;
    owner.at('name').error(`${quote(name)} is not a valid name`, hint);
  }

  private checkAdopted(where: Where): void {
    let selector: Selector;
    try {
      selector = parseSelector(where);
    } catch (thrown) {
      for (const { message, hint = '' } of problemsOf(thrown)) this.root.at('selector').error(message, hint);
      return;
    }
    if (selector.length === 0) {
      this.root
        .at('selector')
        .error('is empty', `Copy the selector of the running ${this.kind.kind}, or remove the setting.`);
    } else if (!matches(selector, this.podLabels)) {
      const message = `does not pick the pods, whose labels are ${quote(this.podLabels)}`;
      this.root.at('selector').error(message, 'Make "podLabels" agree with it.');
    }
  }
}
