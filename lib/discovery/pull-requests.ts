import { z } from 'zod';
import { fail } from '../core/errors';
import { callback, explained, settingsOf, textThat } from '../core/settings';
import type { ClusterView } from '../kubernetes/cluster-view';
import type { Where } from '../kubernetes/selector';
import { selectorSchema } from '../kubernetes/settings';
import type { HttpClient, HttpResponse } from '../oci/http';
import { FORGES, type ListedRequest, type PullRequest } from './forges';
import { type InstanceDiscoverySettings, instanceSettings, type ListedEntry } from './instance-source';
import type { DiscoverySource } from './source';

export interface FoundPullRequest extends PullRequest {
  readonly cluster: ClusterView;
}

/** A preview for each open pull or merge request that has a label. It is named `<source>-<number>`. */
export interface PullRequestDiscovery extends InstanceDiscoverySettings {
  readonly from: 'pull-requests';
  readonly forge: 'github' | 'gitlab';
  /** Such as `acme/shop`. */
  readonly repository: string;
  /** Only requests with this label get a preview. */
  readonly label: string;
  /** Each cluster that this picks gets every preview. */
  readonly where: Where;
  /** The instance's values. Use `sha`, so that the preview follows the request's head commit. */
  readonly values: (request: FoundPullRequest) => Readonly<Record<string, unknown>>;
  /** Also previews requests from forks, and so runs whatever their authors push. @default false */
  readonly forks?: boolean;
  /** The root of the forge's API, such as `https://git.example.com/api/v4`. @default that of github.com or gitlab.com */
  readonly url?: string;
  /** The environment variable that holds the token. @default `GITHUB_TOKEN` or `GITLAB_TOKEN` */
  readonly tokenEnv?: string;
}

const PER_PAGE = 100;
const MAX_PAGES = 100;
const MAX_READINGS = 4;
const MAX_PAGE_BYTES = 64 * 1024 * 1024;
const COMMIT = /^[0-9a-f]{40}(?:[0-9a-f]{24})?$/;
const REPOSITORY = /^(?!.*(?:^|\/)\.+(?:\/|$))[\w.-]+(?:\/[\w.-]+)+$/;

/** The token travels with every request, so plain HTTP is for this machine only. */
function isApiRoot(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, username, password, search, hash } = new URL(text);
  const isLocal = protocol === 'http:' && ['localhost', '127.0.0.1', '[::1]'].includes(hostname);
  return (protocol === 'https:' || isLocal) && username + password + search + hash === '';
}

export const pullRequests: DiscoverySource<PullRequestDiscovery> = {
  from: 'pull-requests',
  schema: settingsOf<PullRequestDiscovery>()({
    ...instanceSettings,
    from: z.literal('pull-requests'),
    forge: z.enum(['github', 'gitlab']),
    repository: textThat((text) => REPOSITORY.test(text), 'a path such as acme/shop'),
    label: textThat((text) => text.trim() !== '', "a label's name"),
    where: selectorSchema,
    values: callback<PullRequestDiscovery['values']>(),
    forks: z.boolean().optional(),
    // Neither message quotes the value, which may hold a token by mistake.
    url: z.string().refine(isApiRoot, unquoted('an https:// address with no user, password or query')).optional(),
    tokenEnv: z
      .string()
      .regex(/^[A-Z_][A-Z0-9_]*$/, unquoted('the name of an environment variable, such as FORGE_TOKEN'))
      .optional(),
  }),
  noun: 'pull request',
  isEphemeral: () => true,
  async listInstances(settings, { clusters, http }) {
    const label = settings.label.toLowerCase();
    const picked = (await listOpen(settings, http())).filter(
      ({ isOpen, isFork, labels }) =>
        isOpen && (!isFork || settings.forks) && labels.some((one) => one.toLowerCase() === label),
    );
    return picked.flatMap(({ updatedAt, isOpen: _isOpen, ...request }) =>
      clusters.map(({ view: cluster }) => ({
        cluster: cluster.name,
        name: `${settings.name}-${request.number}`,
        object: `${settings.repository}#${request.number}`,
        since: new Date(updatedAt),
        read(): ListedEntry {
          if (!COMMIT.test(request.sha)) fail('it has no head commit', { hint: 'Push a commit to its branch.' });
          return { values: settings.values({ ...request, cluster }) };
        },
      })),
    );
  },
};

function unquoted(expected: string): ReturnType<typeof explained> {
  return explained((_value, field) => field.error(`expected ${expected}`, `Give ${expected}.`));
}

/** A request that closes between two pages moves another out of sight, so a paged list is read until none has gone. */
async function listOpen(settings: PullRequestDiscovery, http: HttpClient): Promise<ListedRequest[]> {
  let earlier: number[] | undefined;
  for (let reading = 0; reading < MAX_READINGS; reading++) {
    const { requests, pages } = await readPages(settings, http);
    if (pages === 1 || earlier?.every((number) => requests.has(number))) return [...requests.values()];
    earlier = [...requests.keys()];
  }
  return fail(`the requests of ${settings.repository} kept changing while they were read`, { hint: 'Try again.' });
}

async function readPages(
  settings: PullRequestDiscovery,
  http: HttpClient,
): Promise<{ requests: Map<number, ListedRequest>; pages: number }> {
  const forge = FORGES[settings.forge];
  const { repository, label, url: root = forge.url, tokenEnv = forge.tokenEnv } = settings;
  const token = process.env[tokenEnv]?.trim();
  const schema = forge.page();
  const requests = new Map<number, ListedRequest>();
  for (let page = 1; page <= MAX_PAGES; page++) {
    // The page is counted here, since a forge behind a proxy may link to it under another host.
    const path = `${forge.pathOf(repository, label)}&per_page=${PER_PAGE}&page=${page}`;
    const url = new URL(`${root.replace(/\/+$/, '')}/${path}`);
    const request = { method: 'GET', url, headers: { accept: 'application/json' }, maxBytes: MAX_PAGE_BYTES } as const;
    const secret = { origin: url.origin, authorization: token && `Bearer ${token}` };
    const response = await http.retrying(() => http.send(request, secret));
    const what = `${url.host} answered page ${page} of the requests of ${repository}`;
    if (response.status !== 200) fail(`${what} with ${response.status}`, { hint: hintFor(response, tokenEnv, token) });
    const listed =
      schema.safeParse(jsonOf(response)).data ??
      fail(`${what} with something else`, { hint: `Check \`forge\`, and that \`url\` is like ${forge.url}.` });
    for (const one of listed) requests.set(one.number, one);
    const { link = '', 'x-next-page': next } = response.headers;
    if (listed.length < PER_PAGE && !next && !/rel="?next/.test(String(link))) return { requests, pages: page };
  }
  return fail(`${repository} has more than ${MAX_PAGES} pages of open requests`, { hint: 'Close some of them.' });
}

function jsonOf({ body }: HttpResponse): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

function hintFor({ status, headers }: HttpResponse, tokenEnv: string, token: string | undefined): string {
  const isLimited = status === 429 || headers['x-ratelimit-remaining'] === '0';
  if (status >= 500) return 'Try again later.';
  if (isLimited) return `Its rate limit is used up. Ask less often${token ? '' : `, or set ${tokenEnv}`}.`;
  return `Check \`repository\`, and ${token ? 'that the token in' : 'set'} ${tokenEnv} ${token ? 'can' : 'to a token that can'} read its requests.`;
}
