import { object, values, variants } from './variants';

const service = (spec) => object('v1', 'Service', { spec });
const ports = [
  { name: 'dns', port: 53, targetPort: 'dns', appProtocol: 'example.com/dns' },
  { name: 'dns-udp', port: 53, protocol: 'UDP', targetPort: 5353 },
];
const ranges = (text) => ({
  'metadata.annotations': { 'service.beta.kubernetes.io/load-balancer-source-ranges': text },
});

export default [
  ...variants(
    service({ selector: { app: 'shop' }, ports }),
    [
      ...values('spec.ports[0].targetPort', 0, '', '1a'),
      ...values('spec.externalIPs', ['192.0.2.1', '2001:db8::1', '::ffff:192.0.2.2', '010.0.0.1']),
      { 'spec.externalIPs': ['192.0.2.1'], 'spec.externalTrafficPolicy': 'Local' },
      { 'spec.clusterIP': 'None', 'spec.clusterIPs': ['None'], 'spec.ports': undefined },
      { 'spec.ipFamilies': ['IPv4'], 'spec.ipFamilyPolicy': 'PreferDualStack', 'spec.internalTrafficPolicy': 'Local' },
      { 'spec.clusterIP': 'None', 'spec.selector': undefined, 'spec.ipFamilies': ['IPv4', 'IPv6'] },
      { 'spec.sessionAffinityConfig.clientIP.timeoutSeconds': 0 },
      { 'spec.trafficDistribution': 'PreferSameNode', 'spec.ports[0].name': 'a-name-longer-than-fifteen' },
    ],
    [
      ...values('metadata.name', '1shop', 'shop.eu'),
      ...values('spec.ports', undefined, []),
      ...values('spec.ports[1].name', undefined, 'dns', 'DNS'),
      ...values('spec.ports[0].port', 0, 65536),
      ...values('spec.ports[0].targetPort', '8080', 'a--b', 'a-name-longer-than-fifteen', 65536),
      [{ 'spec.ports[1].protocol': 'TCP' }, 'spec.ports[1]'],
      { 'spec.ports[0].nodePort': 30080 },
      { 'spec.selector': { app: 'a b' } },
      ...values('spec.clusterIP', 'none', '10.0.0.256'),
      { 'spec.clusterIPs': ['None'] },
      ...['127.0.0.1', '0.0.0.0', '169.254.0.1', '224.0.0.1', '::1', 'fe80::1', 'ff02::1', '1::2::3', '1:2'].map(
        (ip) => ({ 'spec.externalIPs': [ip] }),
      ),
      { 'spec.externalTrafficPolicy': 'Local' },
      { 'spec.loadBalancerSourceRanges': ['192.0.2.0/24'] },
      { 'spec.loadBalancerClass': 'example.com/lb' },
      { 'spec.allocateLoadBalancerNodePorts': false },
      { 'spec.trafficDistribution': 'Close' },
      [{ 'spec.ipFamilies': ['IPv4', 'IPv6'] }, 'spec.ipFamilyPolicy'],
      ranges('192.0.2.0/24'),
    ],
  ),
  ...variants(
    service({
      type: 'LoadBalancer',
      ports: ports.map((port) => ({ ...port, nodePort: 30053 })),
      externalTrafficPolicy: 'Local',
      healthCheckNodePort: 30100,
      loadBalancerClass: 'example.com/lb',
      loadBalancerSourceRanges: [' 192.0.2.0/24', '2001:db8::/64'],
      allocateLoadBalancerNodePorts: true,
      sessionAffinity: 'ClientIP',
      sessionAffinityConfig: { clientIP: { timeoutSeconds: 86400 } },
    }),
    [{ ...ranges('192.0.2.0/24, 10.0.0.0/8'), 'spec.loadBalancerSourceRanges': undefined }],
    [
      { 'spec.clusterIP': 'None' },
      ...values('spec.loadBalancerSourceRanges', ['192.0.2.1'], ['192.0.2.0/33']),
      ...values('spec.ports[0].nodePort', -1, 70000),
      [{ 'spec.ports[1].port': 54 }, 'spec.ports[1].nodePort'],
      { 'spec.sessionAffinityConfig.clientIP.timeoutSeconds': 86401 },
      [{ 'spec.externalTrafficPolicy': 'Cluster' }, 'spec.healthCheckNodePort'],
    ],
  ),
  ...variants(
    service({ type: 'ExternalName', externalName: 'db.example.com.' }),
    [{ 'spec.ports': ports }],
    [
      ...values('spec.externalName', undefined, 'https://db.example.com'),
      { 'spec.clusterIP': 'None' },
      { 'spec.ipFamilyPolicy': 'SingleStack' },
    ],
  ),
  ...variants(
    object('v1', 'Endpoints', {
      subsets: [
        {
          addresses: [{ ip: '192.0.2.1', hostname: 'a', nodeName: 'node.a' }],
          ports: [
            { name: 'a', port: 80, appProtocol: 'http' },
            { name: 'b', port: 81, protocol: 'UDP' },
          ],
        },
      ],
    }),
    [{ subsets: [{ notReadyAddresses: [{ ip: '2001:db8::1' }] }] }],
    [
      { 'subsets[0].addresses': [] },
      { 'subsets[0].addresses[0].ip': '127.0.0.1' },
      { 'subsets[0].ports[0].name': undefined },
    ],
  ),
  ...variants(
    object('discovery.k8s.io/v1', 'EndpointSlice', {
      addressType: 'IPv4',
      endpoints: [
        { addresses: ['192.0.2.1'], hostname: 'a', nodeName: 'node.a', hints: { forZones: [{ name: 'eu-1' }] } },
      ],
      ports: [{ name: 'http', port: 80, protocol: 'TCP', appProtocol: 'http' }, { port: 81 }],
    }),
    [
      { addressType: 'FQDN', 'endpoints[0].addresses': ['db.example.com'] },
      { addressType: 'IPv6', 'endpoints[0].addresses': ['2001:db8::1'] },
    ],
    [...values('endpoints[0].addresses', [], ['2001:db8::1'], ['127.0.0.1']), { 'ports[1].name': 'http' }],
  ),
];
