import { object, values, variants } from './variants';

const MIB = 1024 * 1024;
const secret = (type, stringData) => object('v1', 'Secret', { type, stringData });

export default [
  ...variants(
    object('v1', 'ConfigMap', {
      data: { '.env': 'x', KEY_1: '', 'a..b': 'y' },
      binaryData: { logo: 'AAAA' },
      immutable: true,
    }),
    [{ data: { big: 'x'.repeat(MIB - 3) } }],
    values('data', { 'a/b': '' }, { '..a': '' }, { '.': '' }, { '': '' }, { logo: '' }, { big: 'x'.repeat(MIB - 2) }),
  ),
  ...variants(
    object('v1', 'Secret', { data: { a: 'AAAA' } }),
    [{ type: 'example.com/any' }, { stringData: { a: 'x'.repeat(MIB) } }],
    [
      { stringData: { 'a b': '' } },
      [{ stringData: { b: 'x'.repeat(MIB) } }, 'data'],
      [{ type: 'kubernetes.io/service-account-token' }, 'metadata.annotations'],
      ...['tls', 'ssh-auth', 'basic-auth', 'dockercfg', 'dockerconfigjson'].map(
        (type) => [{ type: `kubernetes.io/${type}` }, 'data'] as [object, string],
      ),
    ],
  ),
  ...variants(
    secret('kubernetes.io/tls', { 'tls.crt': '', 'tls.key': '' }),
    [],
    [[{ stringData: { 'tls.crt': '' } }, 'data["tls.key"]']],
  ),
  ...variants(secret('kubernetes.io/basic-auth', { password: '' }), [], []),
  ...variants(secret('kubernetes.io/ssh-auth', { 'ssh-privatekey': 'x' }), [], [{ 'stringData.ssh-privatekey': '' }]),
  ...variants(
    secret('kubernetes.io/dockerconfigjson', { '.dockerconfigjson': '{"auths":{}}' }),
    [{ stringData: undefined, data: { '.dockerconfigjson': 'e30=' } }],
    values('stringData', { '.dockerconfigjson': 'user:password' }, { '.dockerconfigjson': '[]' }),
  ),
];
