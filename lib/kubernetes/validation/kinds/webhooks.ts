import type {
  MutatingWebhook,
  RuleWithOperations,
  WebhookClientConfig,
} from 'kubernetes-types/admissionregistration/v1';
import { quote } from '../../../core/text';
import type { Field } from '../rule';
import { checkPort } from '../rules/addresses';
import { checkFormat, type Format, LETTER_LABEL, needFormat, QUALIFIED_NAME, SUBDOMAIN } from '../rules/formats';
import { checkLabelSelector } from '../rules/metadata';
import { checkChoice, checkDistinct, checkLength, checkRange, each, need, needChoice } from '../rules/values';

const WEBHOOK_NAME: Format = {
  noun: 'webhook name',
  hint: 'Use a lower-case DNS name of at least three parts, such as check.example.com.',
  test: (text) => SUBDOMAIN.test(text) && text.split('.').length >= 3,
};
const SERVICE_PATH: Format = {
  noun: 'path',
  hint: 'Start it with "/", and use lower-case letters, digits, "-" and "." between single slashes.',
  test: (text) =>
    text === '/' || (text.startsWith('/') && text.slice(1).replace(/\/$/, '').split('/').every(SUBDOMAIN.test)),
};

export function checkWebhooks({ webhooks }: { webhooks?: MutatingWebhook[] }, root: Field): void {
  checkDistinct(webhooks, root.at('webhooks'), ({ name }) => name, 'name');
  each(webhooks, root.at('webhooks'), (hook, field) => {
    needFormat(hook.name, WEBHOOK_NAME, field.at('name'));
    needChoice(hook.sideEffects, ['None', 'NoneOnDryRun'], field.at('sideEffects'));
    checkChoice(hook.failurePolicy, ['Fail', 'Ignore'], field.at('failurePolicy'));
    checkChoice(hook.matchPolicy, ['Equivalent', 'Exact'], field.at('matchPolicy'));
    checkChoice(hook.reinvocationPolicy, ['Never', 'IfNeeded'], field.at('reinvocationPolicy'));
    checkRange(hook.timeoutSeconds, 1, 30, field.at('timeoutSeconds'));
    checkLabelSelector(hook.namespaceSelector, field.at('namespaceSelector'));
    checkLabelSelector(hook.objectSelector, field.at('objectSelector'));
    checkReviewVersions(hook.admissionReviewVersions, field.at('admissionReviewVersions'));
    checkClient(hook.clientConfig, field.at('clientConfig'));
    each(hook.rules, field.at('rules'), checkRule);
    const conditions = field.at('matchConditions');
    checkLength(hook.matchConditions, 64, conditions);
    checkDistinct(hook.matchConditions, conditions, ({ name }) => name, 'name');
    each(hook.matchConditions, conditions, ({ name, expression }, place) => {
      needFormat(name, QUALIFIED_NAME, place.at('name'));
      need(expression?.trim(), place.at('expression'));
    });
  });
}

export function checkReviewVersions(versions: readonly string[] | undefined, field: Field): void {
  if (!versions?.includes('v1') && !versions?.includes('v1beta1'))
    field.error('no version that the server speaks is listed', 'Add "v1".');
  checkDistinct(versions, field, (version) => version);
  each(versions, field, (version, place) => checkFormat(version, LETTER_LABEL, place));
}

export function checkClient(client: WebhookClientConfig | undefined, field: Field): void {
  const { url, service } = client ?? {};
  if ((url === undefined) === (service === undefined)) {
    field.error(`the webhook has ${service ? 'both a url and' : 'neither a url nor'} a service`, 'Give one of them.');
  }
  // The URL is not quoted, since it may hold a password.
  if (url !== undefined && !/^https:\/\/[^/?#@ ]+(?:\/[^?#]*)?\??#?$/i.test(url)) {
    field
      .at('url')
      .error('this is not a valid webhook URL', 'Write https://host/path, with no user, query or fragment.');
  }
  if (service === undefined) return;
  const place = field.at('service');
  need(service.name, place.at('name'));
  need(service.namespace, place.at('namespace'));
  checkPort(service.port, place.at('port'));
  checkFormat(service.path || undefined, SERVICE_PATH, place.at('path'));
}

function checkRule(rule: RuleWithOperations & { resources?: string[]; scope?: string }, field: Field): void {
  for (const key of ['operations', 'apiGroups', 'apiVersions', 'resources'] as const) {
    const items = rule[key];
    if (!need(items, field.at(key), 'List at least one, or "*".')) continue;
    const wildcard = key === 'resources' ? '*/*' : '*';
    if (items.length > 1 && items.includes(wildcard))
      field.at(key).error(`"${wildcard}" is listed with others`, 'List it alone.');
    if (key !== 'apiGroups') each(items, field.at(key), need);
  }
  each(rule.operations, field.at('operations'), (operation, place) =>
    checkChoice(operation, ['CREATE', 'UPDATE', 'DELETE', 'CONNECT', '*'], place),
  );
  checkChoice(rule.scope, ['Cluster', 'Namespaced', '*'], field.at('scope'));
  checkOverlaps(rule.resources ?? [], field.at('resources'));
}

/** The server sees an overlap only where the wildcard comes first. */
function checkOverlaps(resources: readonly string[], field: Field): void {
  const lastPlain = resources.findLast((resource) => !resource.includes('/'));
  resources.forEach((resource, index) => {
    const [name, part] = resource.split('/');
    const covers = (other: string): boolean =>
      part === undefined
        ? other === '*' && resource === lastPlain && resource !== '*'
        : other === `${name}/*` || other === `*/${part}`;
    const wider = resources.slice(0, index).find(covers);
    if (wider) field.at(index).error(`${quote(wider)} already covers ${quote(resource)}`, 'Remove one of them.');
  });
}
