// Expressions with the result that Kubernetes gives. test/e2e/admission.test.ts has a real server run each.

/** What the expressions read as `object`. */
export const SUBJECT = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'subject', namespace: 'default', labels: { 'a.b/c': 'd' } },
  data: { one: '1', constructor: 'x' },
};

const lines = (text: string) => text.trim().split(/\s*\n\s*/);

export const TRUE = lines(String.raw`
  object.data.constructor == 'x' && !has(object.data.toString) && 'a.b/c' in object.metadata.labels
  object.data.absent == 'a' || true
  !(object.data.absent == 'a' && false)
  1 < 1.5 && 2u > 1 && dyn(1) == 1.0 && 7 / 2 == 3 && size('añ😀') == 3
  type(dyn(1)) == int && type(object.data.one) == string
  duration('1h') + duration('30m') == duration('90m') && timestamp('2030-01-01T00:00:00Z').getFullYear() == 2030
  [1, 2, 2].isSorted() && !['b', 'a'].isSorted() && [1, 2].sum() == 3 && [1.5, 2.0].sum() == 3.5
  [duration('1s'), duration('2s')].max() == duration('2s') && [2, 1].min() == 1
  [1, 2, 1].indexOf(1) == 0 && [1, 2, 1].lastIndexOf(1) == 2 && ['a'].indexOf('b') == -1 && 'aba'.lastIndexOf('a') == 2
  sets.contains([1, 2], [2, 2]) && !sets.contains([1], [2]) && sets.equivalent([1, 1], [1]) && !sets.intersects([1], [2])
  ['a', 'b'].all(i, v, v == ['a', 'b'][i]) && {'a': 1}.exists(k, v, k == 'a' && v == 1) && [5, 5].existsOne(i, v, i == 1)
  [1, 2].transformList(i, v, v * 2 + i) == [2, 5] && [1, 2].transformList(i, v, i > 0, v) == [2]
  {'a': 1, 'b': 2}.transformMap(k, v, v > 1, v + 1) == {'b': 3} && {'a': 'b'}.transformMapEntry(k, v, {v: k}) == {'b': 'a'}
  [[1], [2]].all(i, A, A.all(j, T, T == i + j + 1))
  'abc 123'.find('[0-9]+') == '123' && 'a'.find('b') == '' && '1 22 3'.findAll('\\d+', 2) == ['1', '22']
  'baab'.findAll('a*') == ['', 'aa', ''] && 'é'.matches('^\\pL$') && 'A'.matches('(?i)^[[:alpha:]]\\z') && !'a\n'.matches('a$')
  'a,b'.split(',').join('-').upperAscii() == 'A-B' && '%s=%d'.format(['a', 1]) == 'a=1' && ' a '.trim().charAt(0) == 'a'
  object.?data.?one.orValue('') == '1' && object.?spec.replicas.orValue(3) == 3 && !object.?spec.hasValue()
  object.metadata.labels[?'a.b/c'] == optional.of('d') && object.data[?'two'] == optional.none()
  has(object.?data.one) && !has(object.?spec.one) && object.?metadata.labels['a.b/c'].value() == 'd'
  [1][?1].or([2][?0]).value() == 2 && optional.of(1).orValue(1 / 0) == 1 && !optional.ofNonZeroValue('').hasValue()
  object.data.?one.optMap(it, it + '0') == optional.of('10') && !object.?data.optFlatMap(it, it.?two).hasValue()
  [?optional.none(), ?optional.of(1), 2] == [1, 2] && {?'a': optional.of(1), ?'b': optional.none(), 'c': 2} == {'a': 1, 'c': 2}
  [1, 2].first().value() == 1 && [1, 2].last().value() == 2 && optional.unwrap([optional.of(1)]) == [1]
  '.?a[?' == '.' + '?a[' + '?' && r'\' + ".?b" == '\\.' + '?b' && """,?'""".size() == 3 // it's [?
  quantity('1Gi') == quantity('1024Mi') && quantity('0.1').add(quantity('200m')) == quantity('300m')
  quantity('1G').isLessThan(quantity('1Gi')) && quantity('2').sub(1).asInteger() == 1 && !quantity('1500m').isInteger()
  quantity('1e3').compareTo(quantity('1k')) == 0 && quantity('500m').asApproximateFloat() == 0.5
  sign(quantity('-1')) == -1 && isQuantity('1.5Gi') && !isQuantity('1GB') && !isQuantity('') && !isQuantity(' 1')
  isIP('10.0.0.1') && isIP('::1') && !isIP('010.0.0.1') && !isIP('::ffff:1.2.3.4') && !isIP('fe80::1%a') && !isIP('1.2.3')
  ip('::1').isLoopback() && ip('::1').family() == 6 && ip('0.0.0.0').isUnspecified() && ip('10.0.0.1').isGlobalUnicast()
  ip('169.254.0.1').isLinkLocalUnicast() && ip('ff02::1').isLinkLocalMulticast() && !ip('255.255.255.255').isGlobalUnicast()
  ip.isCanonical('2001:db8::1') && !ip.isCanonical('2001:DB8::1') && string(ip('2001:db8:0::1')) == '2001:db8::1'
  cidr('10.0.0.0/8').containsIP('10.1.2.3') && !cidr('10.0.0.0/8').containsIP(ip('::1')) && !isCIDR('10.0.0.0/33')
  cidr('10.0.0.0/8').containsCIDR('10.1.0.0/16') && !cidr('10.0.0.0/16').containsCIDR(cidr('10.0.0.0/8'))
  cidr('10.1.2.3/8').masked() == cidr('10.0.0.0/8') && cidr('10.1.2.3/8').ip() == ip('10.1.2.3') && cidr('::/0').prefixLength() == 0
  isURL('https://a.example:80/b?c') && isURL('/b') && isURL('mailto:a') && !isURL('a.example') && !isURL('') && !isURL('../b')
  !isURL('https://a b/') && !isURL('https://a:b/') && !isURL('https://a/%zz') && isURL('https://a/b c') && !isURL('https://a#b')
  url('HTTPS://u@[::1]:80/a b').getHost() == '[::1]:80' && url('https://[::1]:80').getHostname() == '::1'
  url('HTTPS://A/').getScheme() == 'https' && url('https://A/').getHost() == 'A' && url('https://a:443').getPort() == '443'
  url('https://a/b c').getEscapedPath() == '/b%20c' && url('/?a=1&a=2&b#c').getQuery() == {'a': ['1', '2'], 'b': ['']}
  !format.dns1123Label().validate('a-b').hasValue() && format.dns1035Label().validate('1a').hasValue()
  !format.dns1123LabelPrefix().validate('a-').hasValue() && format.labelValue().validate('a b').hasValue()
  !format.named('uuid').value().validate('123e4567-e89b-12d3-a456-426614174000').hasValue() && !format.named('a').hasValue()
  format.date().validate('2030-02-30').hasValue() && !format.datetime().validate('2030-01-01T00:00:00Z').hasValue()
  semver('1.2.3').minor() == 2 && semver('1.0.0-rc.1').isLessThan(semver('1.0.0')) && semver('1.10.0').isGreaterThan(semver('1.9.0'))
  !isSemver('v1.2') && isSemver('v1.2', true) && semver('v01.2', true) == semver('1.2.0')
`);

/** These functions came with Kubernetes 1.35, of which the tests have no server. */
export const TRUE_IN_NEWER = lines(`
  [2, 1, 2].distinct() == [2, 1] && [2, 1].sort() == [1, 2] && [1, 2].reverse() == [2, 1] && [1, 2] != [2, 1]
  [[1], [2, 3]].flatten() == [1, 2, 3] && [1, 2, 3].slice(1, 2) == [2] && lists.range(2) == [0, 1]
  ['ccc', 'a'].sortBy(it, size(it)) == ['a', 'ccc']
`);

export const FAILING = lines(`
  object.data.absent == 'a'
  object.data.one > 1
  [1][1] == 1
  1 / 0 == 1
  9223372036854775807 + 1 > 0
  [1].filter(it, it > 1).min() == 0
  object.?spec.value() == 1
  quantity(object.kind).isInteger()
  ip(object.kind).family() == 4
  url(object.kind).getHost() == ''
  'a'.matches(object.kind + '(')
  [1, 2].transformMapEntry(i, v, {'a': v}).size() == 1
`);
