import { isMap, valueAt } from '../../../core/data';
import { quote } from '../../../core/text';
import { groupOf, type KubeObject } from '../../objects';
import { type Fault, Field } from '../field';
import { type CrdSchema, withDefaults } from './crd-schema';
import { checkStructure } from './structure';
import { checkValues } from './values';

interface CrdVersion {
  readonly name?: string;
  readonly served?: boolean;
  readonly deprecated?: boolean;
  readonly deprecationWarning?: string;
  readonly schema?: { readonly openAPIV3Schema?: CrdSchema };
  readonly subresources?: { readonly status?: object };
}

/** Checks all of a custom resource but the shape of its metadata. */
export function checkCustomResource(object: KubeObject, crd: KubeObject, faults: Fault[], minor: number): void {
  const root = Field.root(faults, minor);
  const group = groupOf(object.apiVersion);
  const listed = valueAt(crd, ['spec', 'versions']);
  const served = (Array.isArray(listed) ? listed : []).filter(
    (it): it is CrdVersion => isMap(it) && it.served !== false,
  );
  const version = served.find(({ name }) => `${group}/${name}` === object.apiVersion);
  const current = served.filter((it) => !it.deprecated).map(({ name }) => `${group}/${name}`);
  const hint = current.length > 0 ? `Use ${current.join(' or ')}.` : 'See which versions the CRD serves.';
  if (version === undefined) {
    root.at('apiVersion').refuse(`the CRD of ${object.kind} does not serve ${quote(object.apiVersion)}`, hint);
    return;
  }
  if (version.deprecated) root.at('apiVersion').warn(`${object.kind} in ${object.apiVersion} is deprecated`, hint);
  const schema = version.schema?.openAPIV3Schema;
  if (!isMap(schema)) return;
  try {
    checkStructure(object, schema, root, 'root');
    const filled = withDefaults(object, schema) as KubeObject;
    // The server drops a new object's status where that is a subresource.
    if (version.subresources?.status) delete filled.status;
    checkValues(filled, schema, root);
  } catch (error) {
    // A CRD is the user's input too, and a keyword in it may hold anything.
    if (!(error instanceof TypeError)) throw error;
    root.warn(`the schema in the CRD of ${object.kind} is malformed`, 'Run cdk8s-fleet validate on the CRD.');
  }
}
