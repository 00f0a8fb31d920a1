/** Helm's mark of a hook. Its other annotations for hooks start with this too. */
export const HELM_HOOK = 'helm.sh/hook';
export const RESOURCE_POLICY = 'helm.sh/resource-policy';

/** On an ordinary object that was a Helm hook, or runs like one, with the events that it was for. */
export const HOOK_ANNOTATION = 'cdk8s-fleet/hook';

/** On a CRD of a chart's `crds/`, with the chart's `<name>@<version>`. */
export const CHART_ANNOTATION = 'cdk8s-fleet/chart';
