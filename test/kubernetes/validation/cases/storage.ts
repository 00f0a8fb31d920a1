import { object, selector, values, variants } from './variants';

const snapshot = { apiGroup: 'snapshot.storage.k8s.io', kind: 'VolumeSnapshot', name: 'a' };
const common = {
  accessModes: ['ReadWriteOnce'],
  storageClassName: 'fast',
  volumeMode: 'Block',
  volumeAttributesClassName: 'gold',
};
const nodeAffinity = {
  required: { nodeSelectorTerms: [{ matchExpressions: [{ key: 'zone', operator: 'In', values: ['a'] }] }] },
};
const from = (source) => ({ spec: { accessModes: ['ReadWriteMany'], capacity: { storage: 1 }, ...source } });

export default [
  ...variants(
    object('v1', 'PersistentVolumeClaim', {
      spec: { ...common, selector, resources: { requests: { storage: '1Gi' } }, dataSource: snapshot },
    }),
    [
      { 'spec.storageClassName': '' },
      { 'spec.dataSourceRef': snapshot },
      { 'spec.dataSource': { kind: 'Dropped', name: 'a' } },
    ],
    [
      ...values('spec.accessModes', [], ['ReadWriteOncePod', 'ReadWriteOnce'], ['RWO']),
      ...values('spec.resources.requests.storage', undefined, '0'),
      { 'spec.storageClassName': 'Fast' },
      [{ 'spec.dataSourceRef': { ...snapshot, name: 'b' } }, 'spec.dataSource'],
      { 'spec.dataSourceRef': { kind: 'VolumeSnapshot', name: 'a' } },
    ],
  ),
  ...variants(
    object('v1', 'PersistentVolume', {
      spec: {
        ...common,
        capacity: { storage: '1Gi' },
        persistentVolumeReclaimPolicy: 'Retain',
        csi: { driver: 'disk.example.com', volumeHandle: 'a', nodePublishSecretRef: { name: 'a', namespace: 'a' } },
      },
    }),
    [
      from({ nfs: { server: 'a', path: '/a' } }),
      from({ hostPath: { path: '/a', type: 'Directory' } }),
      from({ local: { path: '/a' }, nodeAffinity }),
    ],
    [
      ...values('spec.capacity', {}, { storage: 1, cpu: 1 }),
      { 'spec.csi.volumeHandle': '' },
      from({}),
      from({ local: { path: '/a' } }),
      { 'spec.nodeAffinity.required.nodeSelectorTerms': [{ matchExpressions: [{ key: 'a', operator: 'In' }] }] },
      from({ nfs: { server: 'a', path: 'a' } }),
      from({ hostPath: { path: '/a/../b' } }),
      [{ 'spec.hostPath': { path: '/a' } }, 'spec'],
    ],
  ),
  ...variants(
    object('storage.k8s.io/v1', 'StorageClass', {
      provisioner: 'Example.com/disk',
      parameters: { type: 'ssd' },
      reclaimPolicy: 'Retain',
      volumeBindingMode: 'WaitForFirstConsumer',
      allowedTopologies: [{ matchLabelExpressions: [{ key: 'zone', values: ['a', 'b'] }] }],
    }),
    [],
    [
      { provisioner: 'a b' },
      { allowedTopologies: [{}] },
      { reclaimPolicy: 'Recycle' },
      { 'allowedTopologies[0].matchLabelExpressions[0].values': [] },
    ],
  ),
];
