import type { DataMap } from '../core/data';

const STRING = { type: 'string' };
const BOOLEAN = { type: 'boolean' };
const OFF = { const: false };
const SECRET = { anyOf: [STRING, only('name', STRING)] };
const OCI = { ...closed({ repository: STRING, tag: STRING, tagPerCluster: BOOLEAN }), required: ['repository'] };
const GIT = { ...closed({ url: STRING, branch: STRING, path: STRING }), required: ['url'] };

/** The JSON Schema of `delivery` in a cluster's file. */
export const DELIVERY_SCHEMA: DataMap = {
  description: "How dist/ reaches the cluster, laid over the fleet's settings. With false, it gets no sync objects",
  anyOf: [
    OFF,
    closed({
      engine: { enum: ['flux', 'argo'] },
      source: { anyOf: [only('oci', OCI), only('git', GIT)] },
      interval: { description: 'How often Flux looks for a change, such as 1m', ...STRING },
      split: { anyOf: [OFF, { const: 'template' }, only('shards', { type: 'integer', minimum: 1, maximum: 256 })] },
      namespace: STRING,
      insecure: BOOLEAN,
      secretRef: SECRET,
      certSecretRef: SECRET,
      provider: { enum: ['generic', 'aws', 'azure', 'gcp', 'github'] },
      decryption: closed({ provider: { const: 'sops' }, secretRef: SECRET }),
      hub: { description: 'The cluster on which Argo CD runs', anyOf: [OFF, STRING] },
      project: STRING,
      destination: { anyOf: [only('name', STRING), only('server', STRING)] },
    }),
  ],
};

export function closed(properties: DataMap): DataMap {
  return { type: 'object', properties, additionalProperties: false };
}

function only(key: string, schema: DataMap): DataMap {
  return { ...closed({ [key]: schema }), required: [key] };
}
