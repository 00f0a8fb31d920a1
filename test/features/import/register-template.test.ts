import { instanceNames } from '../../../lib/features/import/read/read-originals';
import { registerTemplate } from '../../../lib/features/import/register-template';

const HEAD = "import { defineFleet } from 'cdk8s-fleet';\n";
const LINE = "import shop from '../apps/shop';\n";
const register = (text: string, template = 'shop', isEsModule = false) =>
  registerTemplate(text, 'clusters/index.ts', { template, folder: `../apps/${template}`, isEsModule });

test.each([
  ['templates: [],', 'templates: [shop],'],
  ['templates: [a, b] }', 'templates: [a, b, shop] }'],
  ["templates: [...pick(['a]'])],", "templates: [...pick(['a]']), shop],"],
  ['templates: [\n    a, // first ]\n    // b,\n  ],', 'templates: [\n    a, // first ]\n    // b,\n    shop,\n  ],'],
  ['templates: [\n\ta // last\n]', 'templates: [\n\ta, // last\n\tshop\n]'],
  ['// templates: [x]\nconst templates = [a];', '// templates: [x]\nconst templates = [a, shop];'],
  [`  templates: [${'a'.repeat(100)}],`, `  templates: [\n    ${'a'.repeat(100)},\n    shop,\n  ],`],
])('the list %j gets the template', (before, after) => {
  expect(register(HEAD + before)).toBe(HEAD + LINE + after);
});

test('the import goes to its sorted place', () => {
  const [before, after] = [
    "import {\n  a,\n} from '../apps/a';\n",
    "import w from '../apps/w';\nimport c from './c';\n",
  ];
  expect(register(`${HEAD}${before}${after}templates: []`)).toBe(`${HEAD}${before}${LINE}${after}templates: [shop]`);
});

test('quotes, semicolons, endings, line ends and the byte-order mark follow the file', () => {
  expect(register('\uFEFFimport a from "../apps/a/index.js"\r\ntemplates: [a]\r\n')).toBe(
    '\uFEFFimport a from "../apps/a/index.js"\r\nimport shop from "../apps/shop/index.js"\r\ntemplates: [a, shop]\r\n',
  );
  expect(register(`${HEAD}templates: []`, 'shop', true)).toContain("'../apps/shop/index.js'");
});

test.each([
  ['my-shop', 'myShop'],
  ['default', 'defaultTemplate'],
  ['3d', 'template3d'],
  ['define-fleet', 'defineFleetTemplate'],
])('%s is imported as %s', (template, identifier) => {
  expect(register(`${HEAD}templates: []`, template)).toContain(`templates: [${identifier}]`);
});

test.each(['templates: all', 'a({ templates: [] }); b({ templates: [] })'])('%j is refused', (text) => {
  expect(() => register(HEAD + text)).toThrow('templates: [...yourTemplates]');
});

test('only paths that clash are named after their parents', () => {
  const paths = ['t/eu/prod', 't/us/prod', 't/My_Shop', 'a/x/web', 'b/x/web'].map((path) => path.split('/'));
  expect(instanceNames(paths)).toEqual(['eu-prod', 'us-prod', 'my-shop', 'a-x-web', 'b-x-web']);
});
