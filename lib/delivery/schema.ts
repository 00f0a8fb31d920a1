import { z } from 'zod';
import { isMap } from '../core/data';
import type { Field } from '../core/field';
import { checkedBy, duration, explained, listOf, settings, settingsOf, textThat } from '../core/settings';
import type { Patch } from '../kubernetes/patches/patch';
import { patchSchema } from '../kubernetes/patches/patch';
import { nameSchema } from '../kubernetes/settings';
import type { Engine, Schemas } from './engine';
import { ENGINE_NAMES, ENGINES } from './index';
import type { CommonSettings, Delivery, GitSource, OciSource, TemplateDelivery } from './settings';

const HOST = /^(?:localhost|[\w-]+(?:\.[\w-]+)+|[\w-]+(?=:)|\[[\da-f:]+\])(?::\d{1,5})?$/i;
const REPOSITORY_PART = /^[a-z0-9]+(?:(?:\.|__?|-+)[a-z0-9]+)*$/;
/** With a cluster's name before it, it still fits in a tag's 128 characters. */
const TAG = /^\w[\w.-]{0,63}$/;

const MAX_SHARDS = 256;

// An address may hold a password by mistake, so no message about a source quotes one.
const notASource = explained((_source, field) =>
  field.error('this is not a source', 'Give either { oci: { repository } } or { git: { url } }.'),
);

const oci = settingsOf<OciSource>()({
  repository: checkedBy<string>(checkRepository, { type: 'string' }),
  tag: textThat((tag) => TAG.test(tag), 'a tag of at most 64 characters').optional(),
  tagPerCluster: z.boolean().optional(),
});

const git = settingsOf<GitSource>()({
  url: checkedBy<string>(checkGitUrl, { type: 'string' }),
  branch: textThat((branch) => /^[^\s~^:?*[\\]+$/.test(branch), "a branch's name").optional(),
  path: textThat(
    (path) => !path.includes('\\') && !path.split('/').includes('..'),
    'a path from the top of the repository, such as infra/dist',
  ).optional(),
});

const shards = z.int(`a whole number from 1 to ${MAX_SHARDS}`).min(1).max(MAX_SHARDS);

const patches = listOf(patchSchema as z.ZodType as z.ZodType<Patch>).optional();

export const templateDeliverySchema = settingsOf<TemplateDelivery>()({ patches });

const common: Schemas<Partial<CommonSettings>> = {
  engine: z.enum(ENGINE_NAMES).optional(),
  source: z
    .custom(isOneSource, notASource)
    .pipe(z.union([z.strictObject({ oci }), z.strictObject({ git })]))
    .optional(),
  interval: duration("'1m' or '1h30m'", 1).describe('How often Flux looks for a change, such as 1m').optional(),
  split: z
    .union(
      [z.literal(false), z.literal('template'), z.strictObject({ shards })],
      `'template', or { shards: N } with N from 1 to ${MAX_SHARDS}`,
    )
    .optional(),
  namespace: nameSchema.optional(),
  insecure: z.boolean().optional(),
  patches,
};

const ofEngines = new Map(ENGINES.map((engine) => [engine, engine.settings({ z, settingsOf, textThat })]));

/** Each setting on its own, for the fleet or a cluster. Any may be absent, since a cluster inherits the fleet's. */
export const deliverySchema = settings(
  Object.assign({}, common, ...ofEngines.values()),
  'a map such as { engine, source }, or on a cluster false',
) as z.ZodType<Partial<Delivery>>;

/** The keys of the settings that belong to one engine. */
export function ownSettingsOf(engine: Engine): (keyof Delivery)[] {
  return Object.keys(ofEngines.get(engine) ?? {}) as (keyof Delivery)[];
}

function isOneSource(source: unknown): boolean {
  return isMap(source) && Object.keys(source).length === 1 && isMap(source.oci ?? source.git);
}

function checkRepository(address: unknown, field: Field): void {
  const [host = '', ...parts] = typeof address === 'string' ? address.replace(/^oci:\/\/|\/$/g, '').split('/') : [];
  if (HOST.test(host) && parts.length > 0 && parts.every((part) => REPOSITORY_PART.test(part))) return;
  const hint = 'Give a host and a lower-case path with no tag, such as registry.example.com/acme/fleet.';
  field.error("this is not a repository's address", hint);
}

function checkGitUrl(url: unknown, field: Field): void {
  if (typeof url !== 'string' || !/^(?:https?|ssh):\/\/\S+$/.test(url)) {
    const hint = 'Start it with https:// or ssh://. Write git@host:org/repo as ssh://git@host/org/repo.';
    field.error("this is not a git repository's address", hint);
  } else if (/^(?:https?:\/\/[^/]*|ssh:\/\/[^/:]*:[^/]*)@/.test(url)) {
    field.error('the address holds credentials, which would be written to dist/', 'Keep them in a Secret.');
  }
}
