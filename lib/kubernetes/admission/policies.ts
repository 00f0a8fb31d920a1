import type { CelInput, CelValue } from '@bufbuild/cel';
import { memoize } from '../../core/data';
import type { Field } from '../../core/field';
import { CannotRun, compile, type Variables } from '../cel';
import { messageFor, oneLine } from '../cel/messages';
import { computedMap, fromData } from '../cel/values';
import { groupKindOf, type KubeObject } from '../objects';
import type { KnownObjects } from './known-objects';
import {
  matchesLabels,
  matchesNamespace,
  matchesResource,
  matchesVersion,
  type Operation,
  type Resource,
} from './policy-match';
import type { BindingSpec, Expression, MatchResources, PolicySpec } from './policy-model';
import { withServerFields } from './server-fields';

const celValueOf = memoize((object: KubeObject): CelValue => fromData(withServerFields(object)), new WeakMap());

/** A ValidatingAdmissionPolicy, as one binding puts it to work. */
export class BoundPolicy {
  private readonly owner: string;

  constructor(
    readonly name: string,
    private readonly policy: PolicySpec,
    private readonly binding: BindingSpec,
    private readonly known: KnownObjects,
  ) {
    this.owner = `the ValidatingAdmissionPolicy "${name}"`;
  }

  /** A quick test that needs no defaults. */
  covers(resource: Resource, name: string, operation: Operation): boolean {
    return [this.policy.matchConstraints, this.binding.matchResources].every((it) =>
      matchesResource(it, resource, name, operation),
    );
  }

  /** Checks the creation of an object, or its update from `before`. Both have their defaults. False if it objects. */
  check(object: KubeObject, resource: Resource, root: Field, before?: KubeObject): boolean {
    const { namespace } = object.metadata;
    const home = resource.isNamespaced ? this.known.namespace(namespace) : undefined;
    const operation = before ? 'UPDATE' : 'CREATE';
    if (!this.covers(resource, object.metadata.name, operation) || !this.selects(object, before, resource, home))
      return true;
    if (resource.isNamespaced && namespace === undefined && this.readsNamespace()) {
      this.skip('metadata.namespace', 'an object names no namespace, and gets one only when it is applied');
      return true;
    }
    const given: Variables = {
      object: celValueOf(object),
      oldObject: before ? celValueOf(before) : null,
      request: requestOf(object, resource, operation),
      namespaceObject: resource.isNamespaced ? home && celValueOf(home) : null,
    };
    const passed = this.paramsFor(namespace).map((params) =>
      this.run(this.withVariables({ ...given, params: params && celValueOf(params) }), object.kind === 'Secret', root),
    );
    return !passed.includes(false);
  }

  private readsNamespace(): boolean {
    const { matchConditions = [], variables = [], validations = [] } = this.policy;
    return [...matchConditions, ...variables, ...validations].some(({ expression }) =>
      /[.?]namespace\b/.test(expression),
    );
  }

  private selects(
    object: KubeObject,
    before: KubeObject | undefined,
    resource: Resource,
    home: KubeObject | undefined,
  ): boolean {
    const { namespace, labels } = object.metadata;
    const { matchConstraints = {} } = this.policy;
    const matchers = [matchConstraints, this.binding.matchResources ?? {}];
    // Either version may match, so that an update cannot escape a policy by dropping a label.
    const isSelected = ({ objectSelector }: MatchResources): boolean =>
      [object, before].some((it) => it && matchesLabels(objectSelector, it.metadata.labels));
    if (!matchers.every(isSelected)) return false;
    const answers = matchers.map(({ namespaceSelector }) => {
      if (resource.isNamespaced) return matchesNamespace(namespaceSelector, namespace, home);
      return groupKindOf(object) !== 'Namespace' || matchesLabels(namespaceSelector, labels);
    });
    if (answers.includes(false)) return false;
    if (answers.includes(undefined)) this.skip('namespaceSelector', 'the labels of a namespace are not known here');
    else if (matchesVersion(matchConstraints, resource) || this.known.hasOneShape(object)) return true;
    else this.skip('matchConstraints', `only the server can convert a ${object.kind} to another API version`);
    return false;
  }

  private paramsFor(namespace: string | undefined): (KubeObject | null)[] {
    const { paramKind } = this.policy;
    const { paramRef } = this.binding;
    if (!paramKind || !paramRef) return [null];
    const found = this.known
      .params(paramKind, paramRef.namespace || namespace)
      .filter(({ metadata }) =>
        paramRef.name ? metadata.name === paramRef.name : matchesLabels(paramRef.selector, metadata.labels),
      );
    // They may come from elsewhere, so their absence proves nothing.
    if (found.length === 0) this.skip('paramRef', `its ${paramKind.kind} of parameters is not known here`);
    return found;
  }

  /** A variable is worked out when it is first read, and its error counts only there. */
  private withVariables(given: Variables): Variables {
    const resultOf = memoize((name: string): CelValue | Error | undefined => {
      const declared = this.policy.variables?.find((it) => it.name === name);
      return declared && compile(declared.expression).run(all);
    });
    const variables = computedMap((name) => {
      const result = resultOf(name);
      if (result instanceof Error) throw result;
      return result;
    });
    const all: Variables = { ...given, variables };
    return all;
  }

  private run(variables: Variables, isSecret: boolean, root: Field): boolean {
    const { matchConditions = [], validations = [], failurePolicy } = this.policy;
    const resultsOf = (list: readonly Expression[]): [Expression, CelValue | Error][] =>
      list
        .map((it): [Expression, CelValue | Error] => [it, compile(it.expression).run(variables)])
        .filter(([, it]) => it !== true);
    const unmet = resultsOf(matchConditions);
    if (unmet.some(([, result]) => result === false)) return true;
    let passes = true;
    const unknown = unmet.filter(([, result]) => result instanceof CannotRun);
    for (const [rule, result] of [unknown, unmet].find((it) => it.length > 0) ?? resultsOf(validations)) {
      if (result instanceof CannotRun) this.skip(rule.expression, result.message);
      else if (result === false || failurePolicy !== 'Ignore') {
        passes = false;
        // A computed message, or an error, may quote the Secret's data.
        const said = isSecret ? rule.message : messageFor(rule, result, variables);
        const denies = this.binding.validationActions?.includes('Deny');
        const message = `${this.owner} ${denies ? 'denies' : 'warns of'} it: ${said ?? oneLine(rule.expression)}`;
        root[denies ? 'error' : 'warn'](message, `The policy's rule is: ${oneLine(rule.expression)}`);
      }
    }
    return passes;
  }

  private skip(rule: string, reason: string): void {
    this.known.api.skip(this.owner, rule, reason);
  }
}

function requestOf(
  { kind, metadata }: KubeObject,
  { group, version, resource }: Resource,
  operation: Operation,
): CelInput {
  const [ofKind, ofResource] = [
    { group, version, kind },
    { group, version, resource },
  ];
  const fields = new Map<string, unknown>(
    Object.entries({
      operation,
      name: metadata.name,
      namespace: kind === 'Namespace' ? metadata.name : metadata.namespace,
      kind: ofKind,
      requestKind: ofKind,
      resource: ofResource,
      requestResource: ofResource,
      dryRun: false,
    }),
  );
  return computedMap((key) => {
    if (key === 'userInfo') throw new CannotRun('it reads request.userInfo, which is not known here');
    return fields.get(key) === undefined ? undefined : fromData(fields.get(key));
  });
}
