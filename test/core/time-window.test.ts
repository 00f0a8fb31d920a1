import { closedUntil, parseWindow } from '../../lib/core/time-window';

const OFFICE = 'Mon-Thu 09:00-16:00 Europe/Berlin';

test.each([
  [OFFICE, '2027-01-04T08:00:00Z', undefined],
  [OFFICE, '2027-01-04T07:59:59Z', '2027-01-04T08:00'],
  [OFFICE, '2027-01-07T14:59:59Z', undefined],
  [OFFICE, '2027-01-07T15:00:00Z', '2027-01-11T08:00'],
  // Summer time starts on 28 March, and ends on 31 October.
  [OFFICE, '2027-03-26T12:00:00Z', '2027-03-29T07:00'],
  [OFFICE, '2027-10-29T12:00:00Z', '2027-11-01T08:00'],
  ['Sun 02:10-02:50 Europe/Berlin', '2027-03-27T00:00:00Z', '2027-04-04T00:10'],
  ['Sun 02:30-04:00 Europe/Berlin', '2027-03-27T00:00:00Z', '2027-03-28T01:00'],
  ['Sun 02:10-02:50 Europe/Berlin', '2027-10-31T00:55:00Z', '2027-10-31T01:10'],
  ['Fri 22:00-04:00 UTC', '2027-01-09T03:59:00Z', undefined],
  ['Fri 22:00-04:00 UTC', '2027-01-08T03:00:00Z', '2027-01-08T22:00'],
  ['sat-mon, Wed 0:00–24:00 Asia/Kathmandu', '2027-01-05T00:07:00Z', '2027-01-05T18:15'],
  ['09:07-09:08 America/New_York', '2027-07-01T14:00:00Z', '2027-07-02T13:07'],
  [`${OFFICE};Sat 10:00-11:00 UTC`, '2027-01-08T00:00:00Z', '2027-01-09T10:00'],
])('%s at %s is closed until %s', (texts, now, expected) => {
  const opening = closedUntil(texts.split(';').map(parseWindow), new Date(now));
  expect(opening?.toISOString().slice(0, 16)).toBe(expected);
});

test.each([
  'Mon-Thu 09:00-16:00',
  '09:00-16:00 BST',
  '09:00-16:00 Europe/Berln',
  'Mon-Thr 09:00-16:00 UTC',
  'Mon- 09:00-16:00 UTC',
  '09:00-09:00 UTC',
  '09:00-24:01 UTC',
  '24:00-01:00 UTC',
])('%s is no window', (text) => {
  expect(parseWindow(text)).toBeUndefined();
});
