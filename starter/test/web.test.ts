import { renderTemplate } from 'cdk8s-fleet';
import web from '../apps/web';

// These render the working copy alone, so they change with the template, and not with instances or releases.
const options = { name: 'example', values: { message: 'Hi', replicas: 3 } };

test('the values reach the page and the Deployment', () => {
  expect(renderTemplate(web, options)).toMatchObject([
    { kind: 'ConfigMap', data: { 'index.html': 'Hi' } },
    { kind: 'Deployment', spec: { replicas: 3 } },
    { kind: 'Service' },
  ]);
});

test('the web template', () => {
  expect(renderTemplate(web, options)).toMatchSnapshot();
});
