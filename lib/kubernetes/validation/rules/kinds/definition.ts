import type {
  CustomResourceDefinition,
  CustomResourceDefinitionNames,
  CustomResourceDefinitionVersion,
} from 'kubernetes-types/apiextensions/v1';
import { quote } from '../../../../core/text';
import type { Field } from '../../field';
import { checkRootSchema } from './structural';
import {
  checkChoice,
  checkDistinct,
  checkFormat,
  DOMAIN,
  each,
  type Format,
  forbid,
  LETTER_LABEL,
  need,
  needChoice,
  needFormat,
} from './values';
import { checkClient, checkReviewVersions } from './webhooks';

const APPROVAL = 'api-approved.kubernetes.io';
const KIND: Format = {
  noun: 'kind',
  hint: 'Use at most 63 letters, digits and "-", starting with a letter.',
  test: (text) => LETTER_LABEL.test(text.toLowerCase()),
};

export function checkDefinition({ metadata, spec }: CustomResourceDefinition, root: Field): void {
  const field = root.at('spec');
  if (!need(spec, field)) return;
  const { group, names, versions, conversion } = spec;
  needFormat(group, DOMAIN, field.at('group'));
  needChoice(spec.scope, ['Namespaced', 'Cluster'], field.at('scope'));
  if (need(names, field.at('names'))) checkNames(names, field.at('names'));
  if (group && names?.plural && metadata?.name !== `${names.plural}.${group}`) {
    root
      .at('metadata')
      .at('name')
      .refuse(`${quote(metadata?.name)} is not the plural and the group`, `Name it "${names.plural}.${group}".`);
  }
  if (
    /(?:^|\.)(?:k8s|kubernetes)\.io$/.test(group) &&
    !/^unapproved|^[a-z][-+.\w]*:\/\/[^/]/i.test(metadata?.annotations?.[APPROVAL] ?? '')
  ) {
    root
      .at('metadata')
      .at('annotations')
      .at(APPROVAL)
      .refuse(
        `the group ${group} belongs to Kubernetes`,
        'Use a group of your own, or give the URL of its approval here.',
      );
  }
  forbid(
    spec.preserveUnknownFields,
    field.at('preserveUnknownFields'),
    'here: use x-kubernetes-preserve-unknown-fields in the schema',
  );
  const stored = versions?.filter(({ storage }) => storage).length ?? 0;
  if (stored !== 1) field.at('versions').refuse(`${stored} versions have "storage: true"`, 'Set it on exactly one.');
  checkDistinct(versions, field.at('versions'), ({ name }) => name, 'name');
  each(versions, field.at('versions'), checkVersion);
  if (!conversion) return;
  const webhook = field.at('conversion').at('webhook');
  needChoice(conversion.strategy, ['None', 'Webhook'], field.at('conversion').at('strategy'));
  if (conversion.strategy === 'Webhook') {
    checkClient(conversion.webhook?.clientConfig, webhook.at('clientConfig'));
    checkReviewVersions(conversion.webhook?.conversionReviewVersions, webhook.at('conversionReviewVersions'));
  } else
    forbid(
      conversion.webhook?.clientConfig ?? conversion.webhook?.conversionReviewVersions?.length,
      webhook,
      'unless the strategy is Webhook',
    );
}

function checkNames(names: CustomResourceDefinitionNames, field: Field): void {
  needFormat(names.plural, LETTER_LABEL, field.at('plural'));
  checkFormat(names.singular || undefined, LETTER_LABEL, field.at('singular'));
  needFormat(names.kind, KIND, field.at('kind'));
  checkFormat(names.listKind || undefined, KIND, field.at('listKind'));
  if (names.kind && names.kind === names.listKind)
    field.at('listKind').refuse('listKind is the same as kind', 'Leave it out.');
  for (const key of ['shortNames', 'categories'] as const)
    each(names[key], field.at(key), (name, place) => checkFormat(name, LETTER_LABEL, place));
}

function checkVersion(version: CustomResourceDefinitionVersion, field: Field): void {
  needFormat(version.name, LETTER_LABEL, field.at('name'));
  forbid(
    version.deprecationWarning !== undefined && !version.deprecated,
    field.at('deprecationWarning'),
    'unless the version is deprecated',
  );
  const schema = version.schema?.openAPIV3Schema;
  const place = field.at('schema').at('openAPIV3Schema');
  if (need(schema, place, 'Give a schema, if only "type: object".')) checkRootSchema(schema, place);
  each(
    version.additionalPrinterColumns,
    field.at('additionalPrinterColumns'),
    ({ name, type, format, jsonPath }, at) => {
      need(name, at.at('name'));
      needChoice(type, ['string', 'integer', 'number', 'boolean', 'date'], at.at('type'));
      checkChoice(
        format || undefined,
        ['int32', 'int64', 'float', 'double', 'byte', 'date', 'date-time', 'password'],
        at.at('format'),
      );
      checkJsonPath(jsonPath, ['.'], at.at('jsonPath'));
    },
  );
  const scale = version.subresources?.scale;
  if (!scale) return;
  const at = field.at('subresources').at('scale');
  checkJsonPath(scale.specReplicasPath, ['.spec.'], at.at('specReplicasPath'));
  checkJsonPath(scale.statusReplicasPath, ['.status.'], at.at('statusReplicasPath'));
  if (scale.labelSelectorPath)
    checkJsonPath(scale.labelSelectorPath, ['.spec.', '.status.'], at.at('labelSelectorPath'));
}

function checkJsonPath(path: string | undefined, starts: readonly string[], field: Field): void {
  if (need(path, field) && !starts.some((start) => path.startsWith(start))) {
    field.refuse(`${quote(path)} is not a legal path here`, `Start it with ${starts.map(quote).join(' or ')}.`);
  }
}
