const configMap = (metadata) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', ...metadata } });

export default [
  { name: 'an empty label value', object: configMap({ labels: { team: '' } }) },
  { name: 'a label value with a space', object: configMap({ labels: { team: 'a b' } }), refused: 'metadata.labels' },
];
