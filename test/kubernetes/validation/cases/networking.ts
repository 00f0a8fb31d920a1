import { object, selector, values, variants } from './variants';

const V1 = 'networking.k8s.io/v1';
const PATH = 'spec.rules[0].http.paths[0]';
const PEER = 'spec.ingress[0].from[0]';
const paths = [
  { path: '/api', pathType: 'Prefix', backend: { service: { name: 'shop', port: { number: 80 } } } },
  { pathType: 'ImplementationSpecific', backend: { resource: { apiGroup: 'example.com', kind: 'Bucket', name: 'a' } } },
];
const annotated = (name) => ({ 'metadata.annotations': { 'kubernetes.io/ingress.class': name } });

export default [
  ...variants(
    object(V1, 'Ingress', {
      spec: {
        ingressClassName: 'nginx',
        rules: [{ host: '*.example.com', http: { paths } }],
        tls: [{ hosts: ['shop.example.com'], secretName: 'shop-tls' }],
      },
    }),
    [
      annotated('nginx'),
      { spec: { defaultBackend: { service: { name: 'shop', port: { name: 'http' } } } } },
      { 'spec.rules': [{}], 'spec.tls': [{}] },
      { [`${PATH}.path`]: '/a//(.*)', [`${PATH}.pathType`]: 'ImplementationSpecific' },
    ],
    [
      annotated('other'),
      { 'spec.rules': [] },
      ...values('spec.rules[0].host', '192.0.2.1', 'shop.example.com:80', 'a.*.com', '*', 'Shop.example.com'),
      { 'spec.rules[0].http.paths': [] },
      ...values(`${PATH}.path`, undefined, 'api', '/a//b', '/a/..', '/a%2Fb'),
      { [`${PATH}.pathType`]: undefined },
      { [`${PATH}.backend`]: {} },
      { [`${PATH}.backend.service.name`]: 'a.b' },
      ...values(`${PATH}.backend.service.port`, {}, { name: 'http', number: 80 }, { name: '80' }),
      { 'spec.tls[0].hosts': [''] },
      { 'spec.tls[0].secretName': 'A' },
    ],
  ),
  ...variants(
    object(V1, 'IngressClass', {
      spec: {
        controller: 'example.com/ingress',
        parameters: { apiGroup: 'example.com', kind: 'Config', name: 'a', scope: 'Namespace', namespace: 'a' },
      },
    }),
    [],
    [{ 'spec.controller': 'nginx' }, { 'spec.parameters.namespace': undefined }],
  ),
  ...variants(
    object(V1, 'NetworkPolicy', {
      spec: {
        podSelector: selector,
        policyTypes: ['Ingress', 'Egress'],
        ingress: [
          { from: [{ ipBlock: { cidr: '10.0.0.0/8', except: ['10.1.0.0/16'] } }], ports: [{ port: 80, endPort: 90 }] },
        ],
        egress: [{ to: [{ podSelector: {}, namespaceSelector: selector }], ports: [{ port: 'dns', protocol: 'UDP' }] }],
      },
    }),
    [
      { spec: { podSelector: {}, ingress: [{}] } },
      ...values(`${PEER}.ipBlock`, { cidr: '::/0', except: ['2001:db8::/32'] }, { cidr: '10.0.0.1/8' }),
    ],
    [
      ...values(PEER, {}, { ipBlock: { cidr: '10.0.0.0/8' }, podSelector: {} }),
      ...values(`${PEER}.ipBlock.except`, ['10.0.0.0/8'], ['11.0.0.0/16'], ['::/64'], ['10.0.0.1']),
      { 'spec.ingress[0].ports[0].endPort': 79 },
      { 'spec.egress[0].ports[0].endPort': 90 },
      { 'spec.podSelector.matchExpressions[0].values': [] },
      { 'spec.podSelector.matchExpressions[1].values': ['a'] },
      { 'spec.podSelector.matchExpressions[0].operator': 'Equals' },
    ],
  ),
];
