// The schemas are apart from the `define` functions, so that importing the library does not load zod.
// Each checks a setting on its own. `resolve/` checks how the settings fit together.
import * as path from 'node:path';
import { z } from 'zod';
import { isMap, ownValue } from '../core/data';
import { type Field, type Located, reportNotOneOf } from '../core/field';
import { isIdGlob } from '../core/id-glob';
import {
  callback,
  checkedBy,
  checkSettings,
  duration,
  listOf,
  reportExpected,
  rule,
  settingsOf,
  takes,
  textThat,
} from '../core/settings';
import { closest, quote } from '../core/text';
import { parseTimestamp, TIMESTAMP_RULE } from '../core/time';
import { parseWindow } from '../core/time-window';
import { fileNameProblem } from '../delivery';
import { templateDeliverySchema } from '../delivery/schema';
import type { Delivery } from '../delivery/settings';
import { SOURCES, sourceOf } from '../discovery/sources';
import { isDnsLabel } from '../kubernetes/names';
import { isKubernetesVersion } from '../kubernetes/objects';
import type { Patch } from '../kubernetes/patches/patch';
import {
  annotationsSchema,
  checkName,
  contextSchema,
  labelsSchema,
  nameSchema,
  selectorSchema,
} from '../kubernetes/settings';
import { markWithin } from '../secrets/schema-parts';
import type { Acknowledgement } from './acknowledgement';
import type { Aspect } from './aspect';
import type { Cluster, ClusterProps } from './cluster';
import type { Discovery, FleetProps, GuardSettings, Placement } from './fleet';
import { checkHealthChecks, type HealthChecks } from './health';
import type { Defaults, Instance, InstanceProps } from './instance';
import type { Exemption, Policy, PolicyProps } from './policy';
import type { AnyTemplate, TemplateProps, ValuesSchema, Wave } from './template';
import type { Verifier } from './verify';

/** Whether something was made by one of the `define` functions. */
export function isDefined(value: unknown): value is Located {
  return isMap(value) && typeof value.locate === 'function';
}

export function isInstance(value: unknown): value is Instance {
  return isDefined(value) && 'props' in value && 'template' in value;
}

export function isDefaults(value: unknown): value is Defaults {
  return isDefined(value) && 'values' in value && 'template' in value;
}

/** Each item is checked later against its own schema, so that its problems point at the line that made it. */
function resultsOf<Item>(maker: string, isItem: (item: unknown) => boolean = isDefined): z.ZodType<readonly Item[]> {
  return checkedBy((list, field) => {
    if (!Array.isArray(list)) return reportExpected('a list', list, field);
    for (const [index, item] of list.entries()) {
      if (!isItem(item)) reportExpected(`the result of ${maker}`, item, field.at(index));
    }
  });
}

const instanceList = resultsOf<Instance>('template.instance()', isInstance);
const defaultsList = resultsOf<Defaults>('template.defaults()', isDefaults);

const RESERVED_TEMPLATE_NAMES = {
  cluster: "clusters/<cluster>/cluster.yaml holds the cluster's settings",
  files: "clusters/<cluster>/files/ holds the cluster's own files",
};

function nameExcept(whyReserved: (name: string) => string | undefined): (name: unknown, field: Field) => void {
  return (name, field) => {
    if (!isDnsLabel(name)) return checkName(name, field);
    const reason = whyReserved(name);
    if (reason) field.error(`"${name}" is reserved: ${reason}`, 'Choose another name.');
  };
}

const PERCENT = 'a number from 0 to 100';

function checkTolerance(value: unknown, field: Field): void {
  const isShare = typeof value === 'string' && /^\d\d?(?:\.\d\d?)?%$/.test(value);
  if (isShare || (Number.isInteger(value) && Number(value) >= 0)) return;
  reportExpected("a whole number of instances, or a share below 100% such as '2%'", value, field);
}

function checkWindows(value: unknown, field: Field): void {
  const hint = "Write days, hours and a time zone, such as 'Mon-Thu 09:00-16:00 Europe/Berlin' or '22:00-04:00 UTC'.";
  const texts: unknown[] = [value].flat();
  if (texts.length === 0) field.error('the list is empty, so the wave would never get a release', hint);
  for (const text of texts) {
    if (typeof text !== 'string' || !parseWindow(text)) field.error(`${quote(text)} is not a time window`, hint);
  }
}

const waveSchema = settingsOf<Wave>()(
  {
    name: nameSchema,
    where: selectorSchema.optional(),
    percent: z.number(PERCENT).min(0, PERCENT).max(100, PERCENT).optional(),
    follow: z.literal('head').optional(),
    soak: duration("'30m' or '4h'").optional(),
    verify: listOf(callback<Verifier>(), 'a list of prometheus() and functions').optional(),
    tolerate: checkedBy<number | string>(checkTolerance).optional(),
    window: checkedBy<string | readonly string[]>(checkWindows).optional(),
    onFailure: z.enum(['wait', 'rollback']).optional(),
  },
  "a wave such as { name: 'canary' }",
);

const acknowledgements = listOf(
  settingsOf<Acknowledgement>()(
    {
      // A single word would also cover warnings that nobody has read.
      warning: textThat((text) => /\S\s+\S/.test(text), 'two or more words of the warning'),
      reason: textThat((reason) => reason.trim() !== '', 'a reason'),
      id: textThat(isIdGlob, 'an id glob such as prod-eu/worker/*').optional(),
    },
    'a map with "warning" and "reason"',
  ),
);

type AnyTemplateProps = TemplateProps<ValuesSchema, ValuesSchema, object>;

function checkNamespace(namespace: unknown, field: Field): void {
  if (typeof namespace !== 'function') checkName(namespace, field);
}

function checkValuesSchema(values: unknown, field: Field): void {
  if (Object(values)._zod !== undefined && typeof Object(values).safeParse === 'function') return;
  field.error('this is not a schema of zod 4', "Give z.object({ … }), with z imported from 'zod' 4.");
}

function checkNeed(need: unknown, field: Field): void {
  if (need === undefined) {
    field.error('this is undefined, as happens when two files import each other', "Give the template's name instead.");
  } else if (typeof need !== 'string' && !(isDefined(need) && 'instance' in need)) {
    reportExpected('a template or its name', need, field);
  }
}

function checkFactsSchema(facts: unknown, field: Field): void {
  checkValuesSchema(facts, field);
  if (Object(facts)._zod === undefined || !markWithin(facts as ValuesSchema)) return;
  field.error(
    'a fact cannot be secret or hidden, since nothing would hide it',
    "Make it a value, and set it in the cluster's `defaults`.",
  );
}

export const templateSchema = settingsOf<AnyTemplateProps>()({
  name: checkedBy<string>(nameExcept((name) => ownValue(RESERVED_TEMPLATE_NAMES, name))),
  namespace: checkedBy<AnyTemplateProps['namespace']>(checkNamespace).optional(),
  namespacePolicy: z.enum(['keep', 'prune', 'external']).optional(),
  constructPath: z
    .custom<AnyTemplateProps['constructPath']>(
      (path) => typeof path === 'string' || typeof path === 'function',
      "a path such as 'prod/web', or a function",
    )
    .optional(),
  needs: listOf(checkedBy<AnyTemplate | string>(checkNeed)).optional(),
  exclusive: z.boolean().optional(),
  allowPlainSecrets: z
    .union(
      [
        z.boolean(),
        listOf(textThat((name) => /^[a-z\d*.-]+$/.test(name), "a Secret's name, in which * matches any text")),
      ],
      'true, false or a list of names',
    )
    .optional(),
  waves: listOf(waveSchema).optional(),
  delivery: templateDeliverySchema.optional(),
  acknowledge: acknowledgements.optional(),
  health: checkedBy<HealthChecks>(checkHealthChecks).optional(),
  values: checkedBy<ValuesSchema>(checkValuesSchema).optional(),
  facts: checkedBy<ValuesSchema>(checkFactsSchema).optional(),
  outputs: callback<AnyTemplateProps['outputs']>().optional(),
  render: callback<AnyTemplateProps['render']>(),
});

/** An instance's name is also that of its file in `dist/`. */
const checkInstanceName = nameExcept((name) => fileNameProblem(`${name}.yaml`)?.message);

export function parseExpiry(expiresAt: unknown): Date | undefined {
  // A Date from another realm fails `instanceof`, but every Date has `toJSON`.
  const text = (expiresAt as Partial<Date> | null | undefined)?.toJSON?.() ?? expiresAt;
  return typeof text === 'string' ? parseTimestamp(text) : undefined;
}

function checkExpiry(expiresAt: unknown, field: Field): void {
  if (!parseExpiry(expiresAt)) field.error(`${quote(expiresAt)} is not a timestamp`, TIMESTAMP_RULE);
}

const instanceSettings = {
  namespace: nameSchema.optional(),
  labels: labelsSchema.optional(),
  annotations: annotationsSchema.optional(),
  // Values and patches are checked when the instance is rendered.
  values: z.custom<InstanceProps['values']>().optional(),
  expiresAt: checkedBy<string | Date>(checkExpiry, {
    description: 'A date, or a time with its zone such as 2027-01-31T12:00:00Z',
    type: 'string',
  }).optional(),
  patches: listOf(z.custom<Patch>()).optional(),
};

export const instanceSchema = settingsOf<InstanceProps>()(instanceSettings, 'a map of settings', (key, known) => {
  const match = closest(key, known);
  const hint = match ? `Did you mean "${match}"?` : `If it is one of the template's values, put it under "values".`;
  return { message: 'an instance has no such setting', hint };
});

const instanceSettingsByKey = new Map<string, z.ZodType>(
  Object.entries(instanceSettings).map(([key, schema]) => [key, schema.unwrap()]),
);

/** True only if `instanceSchema` takes them. It is several times faster, since it skips the settings that are absent. */
export function areValidInstanceProps(props: unknown): boolean {
  if (!isMap(props)) return false;
  for (const key in props) {
    const schema = instanceSettingsByKey.get(key);
    if (key !== 'values' && !(schema && takes(schema, props[key]))) return false;
  }
  return true;
}

export function checkInstance({ name, props }: Instance, field: Field): void {
  checkInstanceName(name, field.at('name'));
  if (!areValidInstanceProps(props)) checkSettings(instanceSchema, props, field);
}

export const defaultsSchema = settingsOf<Omit<Defaults, 'locate' | 'madeBy'>>()({
  // The fleet must have this template, which says all there is to say about the name.
  template: z.custom<string>(),
  where: selectorSchema.optional(),
  values: z.custom<Defaults['values']>(isMap, 'a map of values'),
});

export const clusterSchema = settingsOf<ClusterProps>()({
  name: nameSchema,
  labels: labelsSchema.optional(),
  // Each template's schema checks those that it reads.
  facts: z.custom<ClusterProps['facts']>(isMap, 'a map of facts').optional(),
  context: contextSchema.describe("The cluster's context in the kubeconfig").optional(),
  kubernetesVersion: z
    .custom<string>(isKubernetesVersion, "a string such as '1.33'")
    .meta({ type: ['string', 'number'] })
    .optional(),
  managed: z.boolean().describe('With false, selectors see the cluster and it gets no folder in dist/').optional(),
  // `deliveryResolver` checks it with `deliverySchema`, since it must know whether this part is valid.
  delivery: z.custom<Partial<Delivery> | false>().optional(),
  defaults: defaultsList.optional(),
  acknowledge: acknowledgements.optional(),
  instances: instanceList.optional(),
});

const exemptionSchema = settingsOf<Exemption>()(
  {
    id: textThat(isIdGlob, 'an id glob such as prod-eu/worker/*'),
    reason: textThat((reason) => reason.trim() !== '', 'a reason'),
  },
  'an id and a reason',
);

const KINDS = "a list of kinds, such as ['Deployment']";
const kindSchema = textThat((kind) => /^[A-Z][A-Za-z0-9]*$/.test(kind), "a kind, such as 'Deployment'");

export const policySchema = settingsOf<PolicyProps>()({
  name: nameSchema,
  severity: z.enum(['error', 'warning']).optional(),
  where: selectorSchema.optional(),
  kinds: listOf(kindSchema, KINDS)
    .refine((kinds) => kinds.length > 0, KINDS)
    .optional(),
  exemptions: listOf(exemptionSchema).optional(),
  object: callback<PolicyProps['object']>().optional(),
  cluster: callback<PolicyProps['cluster']>().optional(),
  fleet: callback<PolicyProps['fleet']>().optional(),
});

// `z.number()` would refuse Infinity, which turns a limit off.
const limitSchema = z.custom<number>((limit) => typeof limit === 'number' && limit >= 0, 'a number from 0 up');
const percentSchema = z.custom<number>(
  (share) => share === Infinity || (typeof share === 'number' && share >= 0 && share <= 100),
  'a percentage from 0 to 100',
);
const branchSchema = textThat((branch) => /^(?!refs\/)[^\s~^:?*[\\]+$/.test(branch), "a branch's name, such as main");

const guardSchema = settingsOf<GuardSettings>()({
  maxPerCluster: limitSchema.optional(),
  maxPerTemplate: limitSchema.optional(),
  maxPercent: percentSchema.optional(),
  maxTotal: limitSchema.optional(),
  branch: branchSchema.optional(),
});

const placementSchema = settingsOf<Placement>()(
  { where: selectorSchema.optional(), instances: instanceList },
  'a map with "where" and "instances"',
);

const discoverySchema = z.custom<Discovery>(isMap, 'a map with "name" and "from"').check(
  rule((settings, field) => {
    const source = sourceOf(settings);
    const kinds = SOURCES.map(({ from }) => from);
    if (source) checkSettings(source.schema, settings, field);
    else reportNotOneOf(kinds, settings.from, field.at('from'));
  }),
);

function isAspect(aspect: unknown): boolean {
  return typeof aspect === 'function' || typeof Object(aspect).visit === 'function';
}

export const fleetSchema = settingsOf<FleetProps>()({
  name: nameSchema,
  root: textThat(path.isAbsolute, "an absolute path, such as path.join(__dirname, '..')").optional(),
  templates: resultsOf<AnyTemplate>('defineTemplate()').default([]),
  clusters: resultsOf<Cluster>('defineCluster()').optional(),
  defaults: defaultsList.optional(),
  placements: listOf(placementSchema).optional(),
  guard: guardSchema.optional(),
  // Checked when they are loaded.
  crds: z.custom<FleetProps['crds']>().optional(),
  aspects: listOf(z.custom<Aspect>(isAspect, 'a function, or an object with a visit method')).optional(),
  context: z.custom<FleetProps['context']>(isMap, 'a map').optional(),
  acknowledge: acknowledgements.optional(),
  policies: resultsOf<Policy>('definePolicy()').optional(),
  waves: listOf(waveSchema).optional(),
  // Checked like a cluster's.
  delivery: z.custom<Delivery>().optional(),
  discovery: listOf(discoverySchema).optional(),
});
