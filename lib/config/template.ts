import type { Construct } from 'constructs';
import type { z } from 'zod';
import { callSiteOf } from '../core/call-site';
import type { Located } from '../core/field';
import type { TemplateDelivery } from '../delivery/settings';
import type { Where } from '../kubernetes/selector';
import { keepMarksInDerivedSchemas } from '../secrets/marks';
import type { Acknowledgement } from './acknowledgement';
import type { NamespaceContext, Nothing, OutputsContext, RenderContext } from './context';
import type { HealthChecks } from './health';
import type { Defaults, Instance, InstanceProps, PartialValues } from './instance';
import { refuseWhileRendering } from './rendering';
import type { Verifier } from './verify';

// Here, since a template imports this file before it defines its schema.
keepMarksInDerivedSchemas();

/** `keep`: made, never pruned. `prune`: goes with its last instance. `external`: not made. */
export type NamespacePolicy = 'keep' | 'prune' | 'external';

/** A zod schema for a map of values. */
export type ValuesSchema = z.ZodType<Record<string, unknown>, Record<string, unknown>>;

/** The schema of a template that takes no values. */
export type NoValues = z.ZodType<Record<string, never>, Record<string, never>>;

/** The schema of a template that reads no facts. */
export type NoFacts = z.ZodType<Nothing, Nothing>;

/** Instances that get a template's new release together. An instance is in the first wave that matches it. */
export interface Wave {
  readonly name: string;
  /** Sees the cluster's labels and the instance's. @default every instance */
  readonly where?: Where;
  /** Only this share of them, by a stable hash. Shares do not add up: a wave of 50 after one of 10 takes the next 40. */
  readonly percent?: number;
  /** Renders the working copy, and not a release. */
  readonly follow?: 'head';
  /** How long the wave must have been healthy on a release before the next wave gets it, such as `4h`. @default '0s' */
  readonly soak?: string;
  /** What must also pass for this wave before the next gets the release: `prometheus()`, or functions of your own. */
  readonly verify?: readonly Verifier[];
  /** How many of its instances may be unreachable or unhealthy: a number, or a share such as `2%`. @default 0 */
  readonly tolerate?: number | string;
  /** When it may receive a release, such as `Mon-Thu 09:00-16:00 Europe/Berlin`. @default at any time */
  readonly window?: string | readonly string[];
  /** What `promote` does when a release fails in this wave. @default 'wait' */
  readonly onFailure?: 'wait' | 'rollback';
}

export interface TemplateProps<
  Schema extends ValuesSchema = NoValues,
  Facts extends ValuesSchema = NoFacts,
  Outputs extends object = Nothing,
> {
  /** Also the name of its folders in `apps/` and `dist/`. */
  readonly name: string;
  /** An instance can set its own. @default the template's name */
  readonly namespace?: string | ((context: NamespaceContext<z.output<Schema>, z.output<Facts>>) => string);
  /** Whether the instances' namespaces are made, and pruned. @default 'keep' */
  readonly namespacePolicy?: NamespacePolicy;
  /**
   * For constructs from an existing cdk8s app: the path that `scope` had there, or `''` for the App itself. Names and
   * selectors are then made as cdk8s made them. @default `<template>/<instance>`, and names start with the instance's
   */
  readonly constructPath?: string | ((context: NamespaceContext<z.output<Schema>, z.output<Facts>>) => string);
  /** The templates, or their names, that must reach each cluster before this one. It takes `delivery.split`. */
  readonly needs?: readonly (AnyTemplate | string)[];
  /** Whether an instance's name may be on one cluster only. @default false */
  readonly exclusive?: boolean;
  /** The Secrets that it may write to `dist/` with data in clear text: all, or names such as `*-db`. @default false */
  readonly allowPlainSecrets?: boolean | readonly string[];
  /** The warnings about it and its instances that are expected. */
  readonly acknowledge?: readonly Acknowledgement[];
  /** In place of the fleet's. With `[]`, a release reaches all instances in one step. */
  readonly waves?: readonly Wave[];
  /** Changes to the sync objects that deliver it. They come from the working copy, and not from a release. */
  readonly delivery?: TemplateDelivery;
  /** How `status` and `promote` judge its live objects, by `Kind.group`. @default by their conditions */
  readonly health?: HealthChecks;
  /** A zod schema for what each instance sets. @default no values */
  readonly values?: Schema;
  /** A zod schema for what it needs to know of a cluster. It reads that as `cluster.facts`. @default no facts */
  readonly facts?: Facts;
  /** What `ref()` and `include()` give of an instance, such as its host. @default no outputs */
  readonly outputs?: (context: OutputsContext<z.output<Schema>, z.output<Facts>>) => Outputs;
  /** Creates one instance's constructs in `scope`. It must give the same objects for the same context. */
  render(scope: Construct, context: RenderContext<z.output<Schema>, z.output<Facts>>): void;
}

/** The settings that `template.with()` can change. */
export type TemplateSettings<
  Schema extends ValuesSchema = ValuesSchema,
  Facts extends ValuesSchema = NoFacts,
> = Partial<Omit<TemplateProps<Schema, Facts>, 'values' | 'facts' | 'outputs' | 'render'>>;

/** A template whose values' types are not known, as in a list of different ones. */
export interface AnyTemplate extends Located {
  readonly name: string;
  readonly values: ValuesSchema;
  readonly outputs: ((context: never) => object) | undefined;
  /** @internal Not for use outside the library. The settings that `with()` has changed. */
  readonly adaptation?: object | undefined;
  /** @internal Not for use outside the library. */
  readonly props: Omit<
    TemplateProps<ValuesSchema, ValuesSchema>,
    'namespace' | 'constructPath' | 'outputs' | 'render'
  > & {
    readonly namespace?: string | ((context: never) => string);
    readonly constructPath?: string | ((context: never) => string);
    readonly render: (scope: Construct, context: never) => void;
  };
}

export interface Template<
  Schema extends ValuesSchema = ValuesSchema,
  Facts extends ValuesSchema = NoFacts,
  Outputs extends object = Nothing,
> extends AnyTemplate {
  readonly values: Schema;
  readonly outputs: ((context: never) => Outputs) | undefined;
  /** Gives a copy with other settings, such as a template from a package under your own name. */
  with(settings: TemplateSettings<Schema, Facts>): Template<Schema, Facts, Outputs>;
  /** Declares an instance, for a cluster's or a placement's `instances`. */
  instance(name: string, props?: InstanceProps<z.input<Schema>>): Instance;
  /** Declares values for many instances, for the fleet's or a cluster's `defaults`. */
  defaults(values: PartialValues<z.input<Schema>>, options?: { readonly where?: Where }): Defaults;
}

const INSTANCE_HINT =
  "To render the template inside this instance, call include(template, name, values). Or list the instance in a cluster's `instances`.";

/** Defines what every instance of one kind is made of. Mistakes are reported together, when the fleet is resolved. */
export function defineTemplate<
  Schema extends ValuesSchema = NoValues,
  Facts extends ValuesSchema = NoFacts,
  Outputs extends object = Nothing,
>(props: TemplateProps<Schema, Facts, Outputs>): Template<Schema, Facts, Outputs> {
  return makeTemplate(props, callSiteOf(defineTemplate));
}

function makeTemplate<Schema extends ValuesSchema, Facts extends ValuesSchema, Outputs extends object>(
  props: TemplateProps<Schema, Facts, Outputs>,
  locate: Located['locate'],
  adaptation?: object,
): Template<Schema, Facts, Outputs> {
  const template = props.name;
  const madeBy = (): AnyTemplate => defined;
  function instance(name: string, instanceProps: unknown = {}): Instance {
    refuseWhileRendering(`${template}.instance()`, INSTANCE_HINT);
    return { template, name, props: instanceProps as InstanceProps, locate: callSiteOf(instance), madeBy };
  }
  function defaults(values: unknown, options: { readonly where?: Where } = {}): Defaults {
    refuseWhileRendering(`${template}.defaults()`, "List it in the fleet's or a cluster's `defaults`.");
    return { ...options, template, values: values as Defaults['values'], locate: callSiteOf(defaults), madeBy };
  }
  function adapt(settings: TemplateSettings<Schema, Facts>): Template<Schema, Facts, Outputs> {
    const given = Object.fromEntries(Object.entries({ ...settings }).filter(([, value]) => value !== undefined));
    return makeTemplate({ ...props, ...given }, callSiteOf(adapt), { ...adaptation, ...given });
  }
  const values = props.values ?? (require('zod') as typeof import('zod')).z.object({});
  const defined = {
    name: template,
    values: values as Schema,
    props,
    instance,
    defaults,
    outputs: props.outputs,
    with: adapt,
    adaptation,
    locate,
  };
  return defined;
}
