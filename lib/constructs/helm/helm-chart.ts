import { type ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { type FieldPath, formatPath, isMap } from '../../core/data';
import { failOnErrors } from '../../core/errors';
import { Field } from '../../core/field';
import type { Problem } from '../../core/problem';
import { quote, suggest } from '../../core/text';
import type { RemoteChart } from '../../exec/helm';
import { DNS_LABEL_RULE, isDnsLabel, isDnsSubdomain, toNamePart } from '../../kubernetes/names';
import { addObjects, Includes } from '../includes';
import { InstanceChart } from '../instance-chart';
import { fullVersion } from './capabilities';
import { ChartPass } from './chart-pass';
import { inFirstFormat } from './first-format';
import { versionHookJobs } from './hook-jobs';
import { HOOK_MODES, hookWarnings, withHooks } from './hooks';
import { chartRequest } from './request';
import { helmValues } from './values';

export interface HelmChartProps {
  /** A chart's folder or `.tgz`, such as `file('chart')`; a name in `repo`; or an `oci://` address. */
  readonly chart: string;
  /** The address of a chart repository, or an `oci://` address that holds the chart. */
  readonly repo?: string;
  /** An exact version such as `1.4.2`. A remote chart needs one, and a local chart takes none. */
  readonly version?: string;
  /** @default in a template `<instance>` for the id `main` and `<instance>-<id>` for any other; elsewhere the id */
  readonly releaseName?: string;
  /** A fleet makes it, by the template's `namespacePolicy`. @default that of the instance, or of the cdk8s chart */
  readonly namespace?: string;
  /** YAML files of values, such as `file('values.yaml')`. A later one overrides an earlier one, as in `helm -f`. */
  readonly valuesFiles?: readonly string[];
  /** Overrides `valuesFiles` and the chart's own values. `null` removes one of those. */
  readonly values?: Readonly<Record<string, unknown>>;
  /**
   * What becomes of install and upgrade hooks. With `once` they are ordinary objects, and a Job runs once for each
   * version of itself. `drop` leaves them out. `engine` keeps Helm's annotations for the engine to read.
   * @default 'once'
   */
  readonly hooks?: 'once' | 'drop' | 'engine';
  /** Reaches an OCI registry without TLS. */
  readonly plainHttp?: boolean;
}

const KEYS = ['chart', 'repo', 'version', 'releaseName', 'namespace', 'valuesFiles', 'values', 'hooks', 'plainHttp'];
export const EXACT_VERSION = /^v?\d+\.\d+\.\d+(?:-[\w.-]+)?(?:\+[\w.-]+)?$/;
const MAX_RELEASE_NAME = 53;
const MAX_DEPTH = 200;

/** Renders a chart with the real `helm`, so that its objects are checked, planned and synced like any others. */
export class HelmChart extends Construct {
  readonly releaseName: string;
  readonly apiObjects: readonly ApiObject[];
  /** About the chart's hooks. A fleet reports them itself. */
  readonly warnings: readonly Problem[];

  constructor(scope: Construct, id: string, props: HelmChartProps) {
    super(scope, id);
    const owner = InstanceChart.find(this);
    const releaseName = props.releaseName ?? owner?.nameFor(this) ?? toNamePart(id);
    const namespace = props.namespace ?? Chart.of(this).namespace ?? owner?.namespace ?? 'default';
    checkProps({ ...props, releaseName, namespace });

    const includes = Includes.of(this);
    const kubernetesVersion = fullVersion(owner?.instance.kubernetesVersion);
    const ofFiles = (props.valuesFiles ?? []).flatMap((file) => includes.values(this, file));
    const current = chartRequest({
      source: isRemote(props) ? remoteChart(props) : includes.charts.localChart(includes.resolve(this, props.chart)),
      releaseName,
      namespace,
      kubernetesVersion,
      apiVersions: includes.apiVersions(kubernetesVersion),
      ...helmValues([...ofFiles, props.values ?? {}]),
    });
    const former = inFirstFormat(current, owner?.instance.kubernetesVersion, includes.crds());
    const request = includes.charts.hasShared(former) ? former : current;
    const rendered = (owner?.instance.chartPass ?? new ChartPass()).objectsOf(includes.charts, request);
    const objects = withHooks(rendered, props.hooks ?? 'once', namespace);
    // A fleet does this itself, after the instance's patches.
    if (owner === undefined) versionHookJobs(objects);
    this.releaseName = releaseName;
    this.apiObjects = addObjects(this, objects, namespace);
    this.warnings = hookWarnings(objects);
    owner?.warnings.push(...this.warnings);
  }
}

function remoteChart({ chart, repo, version = '', plainHttp }: HelmChartProps): RemoteChart {
  // Helm's --repo does not take an OCI address.
  if (repo?.startsWith('oci://')) return { chart: `${repo.replace(/\/$/, '')}/${chart}`, version, plainHttp };
  return { chart, repo, version, plainHttp };
}

function isRemote({ chart, repo }: HelmChartProps): boolean {
  return repo !== undefined || String(chart).startsWith('oci://');
}

/** Throws everything that is wrong with the props, once their defaults are filled in. */
function checkProps(props: HelmChartProps): void {
  const { chart, repo, version, releaseName, namespace, valuesFiles = [], values = {}, hooks = 'once' } = props;
  const problems: Problem[] = [];
  const field = Field.into(problems);
  for (const key of Object.keys(props)) {
    if (!KEYS.includes(key)) field.error(`HelmChart has no setting ${quote(key)}`, suggest(key, KEYS));
  }
  if (typeof chart !== 'string' || chart === '') {
    field.error(`the chart is ${quote(chart)}`, "Give a folder such as file('chart'), a name, or an oci:// address.");
  }
  if (repo !== undefined && !/^(?:https?|oci):\/\//.test(repo)) {
    field.error("the chart's repo is not an address", 'Give one that starts with https:// or oci://.');
  }
  if (isRemote(props) && !EXACT_VERSION.test(version ?? '')) {
    const hint = "Give one such as '1.4.2', not a range.";
    field.error(`a remote chart needs an exact version, found ${quote(version)}`, hint);
  } else if (!isRemote(props) && version !== undefined) {
    field.error('a local chart takes no version', 'Remove the version, or give the repo that holds the chart.');
  }
  if (typeof releaseName !== 'string' || releaseName.length > MAX_RELEASE_NAME || !isDnsSubdomain(releaseName)) {
    const hint = `Give a releaseName of at most ${MAX_RELEASE_NAME} lower-case letters, digits and "-".`;
    field.error(`helm does not accept the release name ${quote(releaseName)}`, hint);
  }
  if (!isDnsLabel(namespace)) field.error(`${quote(namespace)} is not a namespace's name`, DNS_LABEL_RULE);
  if (!HOOK_MODES.includes(hooks)) field.error(`hooks cannot be ${quote(hooks)}`, suggest(String(hooks), HOOK_MODES));
  if (!Array.isArray(valuesFiles) || valuesFiles.some((file) => typeof file !== 'string' || file === '')) {
    field.error('valuesFiles is not a list of paths', "Give one such as [file('values.yaml')].");
  }
  const nonData = isMap(values) ? findNonData(values, ['values']) : ['values'];
  if (nonData !== undefined) {
    const hint = 'Give a map of strings, finite numbers, booleans, nulls, lists and maps.';
    field.error(`the chart's ${formatPath(nonData.slice(0, 10))} is not plain data`, hint);
  }
  failOnErrors(problems);
}

/** The path of the first value that JSON would drop or change. */
function findNonData(value: unknown, path: FieldPath): FieldPath | undefined {
  if (value == null || typeof value === 'string' || typeof value === 'boolean') return undefined;
  if (typeof value === 'bigint') return BigInt.asIntN(64, value) === value ? undefined : path;
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : path;
  if (path.length > MAX_DEPTH || !(Array.isArray(value) || isMap(value))) return path;
  for (const [key, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const found = findNonData(item, [...path, key]);
    if (found !== undefined) return found;
  }
  return undefined;
}
