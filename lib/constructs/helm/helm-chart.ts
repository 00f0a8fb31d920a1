import { type ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { canonicalJson } from '../../core/canonical-json';
import type { Problem } from '../../core/problem';
import type { RemoteChart } from '../../exec/helm';
import { toNamePart } from '../../kubernetes/names';
import { addObjects, Includes } from '../includes';
import { InstanceChart } from '../instance-chart';
import { fullVersion } from './capabilities';
import { hookWarnings } from './hooks';
import { checkProps, type HelmChartProps, isRemote } from './props';

/** Renders a chart with the real `helm`, so that its objects are checked, planned and synced like any others. */
export class HelmChart extends Construct {
  readonly releaseName: string;
  readonly apiObjects: readonly ApiObject[];
  /** Such as the chart's hooks. A fleet reports them itself. */
  readonly warnings: readonly Problem[];

  constructor(scope: Construct, id: string, props: HelmChartProps) {
    super(scope, id);
    const owner = InstanceChart.find(this);
    const releaseName = props.releaseName ?? owner?.nameFor(this) ?? toNamePart(id);
    const namespace = props.namespace ?? Chart.of(this).namespace ?? 'default';
    checkProps({ ...props, releaseName, namespace });

    const includes = Includes.of(this);
    const request = {
      source: isRemote(props) ? remoteChart(props) : includes.charts.localChart(includes.resolve(this, props.chart)),
      releaseName,
      namespace,
      kubernetesVersion: fullVersion(owner?.instance.kubernetesVersion),
      apiVersions: includes.apiVersions,
      values: canonicalJson(props.values) ?? '{}',
    };
    const warnings: Problem[] = [];
    const objects = includes.charts.objectsOf(request, owner?.instance.hasSecrets?.() ?? false, warnings);
    this.releaseName = releaseName;
    this.apiObjects = addObjects(this, objects, namespace);
    this.warnings = [...warnings, ...hookWarnings(objects)];
    owner?.warnings.push(...this.warnings);
  }
}

function remoteChart({ chart, repo, version = '', plainHttp }: HelmChartProps): RemoteChart {
  // Helm takes no OCI address as a repository.
  if (repo?.startsWith('oci://')) return { chart: `${repo.replace(/\/$/, '')}/${chart}`, version, plainHttp };
  return { chart, repo, version, plainHttp };
}
