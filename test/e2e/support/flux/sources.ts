import fs from 'node:fs';
import path from 'node:path';
import { parseAllDocuments } from 'yaml';
import { git } from '../checkout';
import { runTool } from '../tools';
import type { Live } from './objects';

export interface Artifact {
  readonly revision: string;
  readonly folder: string;
}

/** Fetches what a GitRepository or an OCIRepository points at, unless that is `known`. It sends no credentials. */
export async function fetchSource({ kind, spec }: Live, parent: string, known?: Artifact): Promise<Artifact> {
  const newFolder = (): string => fs.mkdtempSync(path.join(parent, 'source-'));
  if (kind === 'GitRepository') {
    const revisionOf = ({ stdout }: { stdout: string }): string => `${spec.ref.branch}@sha1:${stdout.slice(0, 40)}`;
    if (revisionOf(await git(parent, 'ls-remote', spec.url, spec.ref.branch)) === known?.revision) return known;
    const folder = newFolder();
    await git(parent, 'clone', '--quiet', `--branch=${spec.ref.branch}`, spec.url, folder);
    return { revision: revisionOf(await git(folder, 'rev-parse', 'HEAD')), folder };
  }
  const url = `http://${spec.url.slice('oci://'.length).replace('/', '/v2/')}/manifests/${spec.ref.tag}`;
  const response = await fetch(url, {
    method: 'HEAD',
    headers: { accept: 'application/vnd.oci.image.manifest.v1+json' },
  });
  if (!response.ok) throw new Error(`failed to determine artifact digest: ${response.status}`);
  const digest = response.headers.get('docker-content-digest');
  const revision = `${spec.ref.tag}@${digest}`;
  if (revision === known?.revision) return known;
  const folder = newFolder();
  await runTool('flux', ['pull', 'artifact', `${spec.url}@${digest}`, '--output', folder, '--insecure-registry']);
  return { revision, folder };
}

/** What Flux's own CLI builds for a Kustomization, owner labels included. */
export async function build(
  { apiVersion, kind, metadata, spec }: Live,
  source: string,
  parent: string,
): Promise<Live[]> {
  // The CLI writes into the folder, which other Kustomizations are reading.
  const folder = fs.mkdtempSync(path.join(parent, 'build-'));
  const [copy, file] = [path.join(folder, 'source'), path.join(folder, 'kustomization.json')];
  const { name, namespace } = metadata;
  fs.cpSync(path.join(source, spec.path ?? '.'), copy, { recursive: true });
  fs.writeFileSync(file, JSON.stringify({ apiVersion, kind, metadata: { name, namespace }, spec }));
  const where = ['--namespace', namespace, '--path', copy, '--kustomization-file', file];
  const { stdout } = await runTool('flux', ['build', 'kustomization', name, ...where, '--dry-run']);
  return parseAllDocuments(stdout)
    .map((document) => document.toJS())
    .filter(Boolean);
}
