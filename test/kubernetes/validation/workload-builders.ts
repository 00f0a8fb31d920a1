export const labels = { app: 'shop' };
export const main = { name: 'main', image: 'shop:1' };

const API_VERSIONS = {
  Pod: 'v1',
  PodTemplate: 'v1',
  ReplicationController: 'v1',
  Job: 'batch/v1',
  CronJob: 'batch/v1',
};

export const object = (kind, body, name = 'shop') => ({
  apiVersion: API_VERSIONS[kind] ?? 'apps/v1',
  kind,
  metadata: { name, namespace: 'default' },
  ...body,
});
export const template = (spec = {}, metadata = {}) => ({
  metadata: { labels, ...metadata },
  spec: { containers: [main], ...spec },
});
export const controller = (kind) => (spec) =>
  object(kind, { spec: { selector: { matchLabels: labels }, template: template(), ...spec } });
export const deployment = controller('Deployment');
export const statefulSet = controller('StatefulSet');
export const jobSpec = (spec = {}) => ({ template: template({ restartPolicy: 'Never' }), ...spec });
export const job = (spec, name?) => object('Job', { spec: jobSpec(spec) }, name);
export const cronJob = (spec) =>
  object('CronJob', { spec: { schedule: '0 * * * *', jobTemplate: { spec: jobSpec() }, ...spec } });
export const pod = (spec) => object('Pod', { spec: template(spec).spec });
export const withPod = (spec, metadata?) => deployment({ template: template(spec, metadata) });
export const withContainer = (container, spec = {}) => withPod({ containers: [{ ...main, ...container }], ...spec });
export const claimSpec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };

/** Cases that vary one part of an object. Each invalid row has the path of its error, after `base`. */
export function vary(base: string, build, valid: unknown[], invalid: [string, unknown][] = []) {
  const named = (part) => {
    const built = build(part);
    return { name: `${built.kind} ${base} ${JSON.stringify(part).slice(0, 90)}`, object: built };
  };
  const under = (path: string) => [base, path].filter(Boolean).join('.');
  return [...valid.map(named), ...invalid.map(([path, part]) => ({ ...named(part), refused: under(path) }))];
}
