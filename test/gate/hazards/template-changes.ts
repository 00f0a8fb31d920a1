import { pods } from './objects';
import { POD_DEFAULTS, POD_PLAIN } from './updates';

const env = (...names) => pods({ env: names.map((name) => ({ name, value: '1' })) });
const memory = (amount) => pods({ resources: { limits: { memory: amount } } });
const pulled = (image, imagePullPolicy?) => pods({ image, imagePullPolicy });

/** A name, a Deployment's spec before and after, and whether its pods restart. */
export const TEMPLATE_CHANGES: [string, object, object, boolean][] = [
  ['an image', pods(), pods({ image: 'example.com/app:2' }), true],
  ['a label with no value', pods(), pods({}, {}, { new: '' }), true],
  ['the order of variables', env('A', 'B'), env('B', 'A'), true],
  [
    'a variable that looks like a quantity',
    pods({ env: [{ name: 'A', value: '1' }] }),
    pods({ env: [{ name: 'A', value: '1.0' }] }),
    true,
  ],
  ['a limit', memory('1Gi'), memory('1G'), true],
  ['a false that is no default', pods(), pods({}, { automountServiceAccountToken: false }), true],
  ['a zero that is no default', pods(), pods({}, { securityContext: { runAsUser: 0 } }), true],
  ["a container's empty securityContext", pods(), pods({ securityContext: {} }), true],
  ['a pull policy', pulled('a:1'), pulled('a:1', 'Always'), true],
  ['the default account', pods({}, { serviceAccountName: 'a' }), pods({}, { serviceAccountName: 'default' }), true],
  ['replicas', { replicas: 1 }, { replicas: 2 }, false],
  ['defaults written out', pods(...POD_PLAIN), pods(...POD_DEFAULTS), false],
  ['defaults dropped', pods(...POD_DEFAULTS), pods(...POD_PLAIN), false],
  ['the pull policy of no tag', pulled('example.com:5000/a'), pulled('example.com:5000/a', 'Always'), false],
  ['a dropped account, which the server keeps', pods({}, { serviceAccountName: 'a' }), pods(), false],
];
