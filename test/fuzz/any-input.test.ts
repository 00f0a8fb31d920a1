import fc from 'fast-check';
import { PARSERS } from './parsers';
import { holds, nearly, outcome } from './support';

describe.each(PARSERS)('$name', (parser) => {
  test('its samples are valid', () => {
    for (const sample of parser.samples)
      expect(outcome(() => parser.read(sample))).toEqual({ value: expect.anything() });
  });

  test('any text gives a result or a FleetError', () => {
    holds(fc.property(nearly(parser), (text) => void outcome(() => parser.read(text))));
  });
});
