import * as http from 'node:http';
import type { AddressInfo } from 'node:net';

export interface ForgeRequest {
  number: number;
  sha?: string | null;
  title?: string;
  labels?: string[];
  isFork?: boolean;
  updatedAt?: string;
}

export const commit = (seed: number | string) => String(seed).padEnd(40, 'a');

/** The list of open requests of acme/shop on loopback, as GitHub and GitLab give it. It wants the token `t0ken`. */
export async function startForge(kind: 'github' | 'gitlab' = 'github') {
  const forge = {
    url: '',
    requests: [] as ForgeRequest[],
    /** It may be less than the client asks for. */
    pageSize: 100,
    /** Runs before each page is served. If it gives true, it has answered. */
    onPage: (_page: number, _response: http.ServerResponse): unknown => false,
    stop: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
  const path = kind === 'github' ? '/api/repos/acme/shop/pulls' : '/api/projects/acme%2Fshop/merge_requests';
  const server = http.createServer((request, response) => {
    const url = new URL(String(request.url), forge.url);
    if (request.headers.authorization !== 'Bearer t0ken') return response.writeHead(401).end('{}');
    if (url.pathname !== path) return response.writeHead(404).end('{}');
    const page = Number(url.searchParams.get('page'));
    if (forge.onPage(page, response) === true) return;
    const { requests, pageSize } = forge;
    if (page * pageSize < requests.length) {
      url.searchParams.set('page', String(page + 1));
      if (kind === 'github') response.setHeader('link', `<${url}>; rel="next"`);
      else response.setHeader('x-next-page', page + 1);
    }
    response.end(
      JSON.stringify(requests.slice((page - 1) * pageSize, page * pageSize).map((one) => bodyOf(kind, one))),
    );
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  forge.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/api`;
  return forge;
}

function bodyOf(kind: string, request: ForgeRequest) {
  const { number, sha = commit(number), title = 'A change', labels = ['preview'], isFork } = request;
  const common = { title, draft: false, updated_at: request.updatedAt ?? '2030-01-01T09:00:00Z' };
  const [from, to] = [isFork ? 2 : 1, 1];
  if (kind === 'gitlab') {
    const projects = { source_project_id: from, target_project_id: to };
    return { ...common, ...projects, iid: number, state: 'opened', labels, sha, source_branch: 'topic' };
  }
  const refs = { head: { sha: sha ?? '', ref: 'topic', repo: { id: from } }, base: { repo: { id: to } } };
  return { ...common, ...refs, number, state: 'open', labels: labels.map((name) => ({ name })) };
}
