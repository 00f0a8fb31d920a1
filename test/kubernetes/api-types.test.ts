import * as fs from 'node:fs';
import { API_TYPES_FILE, apiTypesSource } from '../../scripts/schemas/api-types';

test('the types of the workloads agree with data/kubernetes/', () => {
  expect(fs.readFileSync(API_TYPES_FILE, 'utf8')).toBe(apiTypesSource());
});
