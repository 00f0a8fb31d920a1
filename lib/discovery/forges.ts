import { z } from 'zod';

/** An open pull or merge request. Its author has chosen the title and the branch. */
export interface PullRequest {
  readonly number: number;
  /** Its head commit. */
  readonly sha: string;
  readonly branch: string;
  readonly title: string;
  readonly author: string;
  readonly labels: readonly string[];
  readonly isDraft: boolean;
  readonly isFork: boolean;
}

export interface ListedRequest extends PullRequest {
  readonly updatedAt: string;
  readonly isOpen: boolean;
}

/** How one forge's API lists open requests. */
export interface Forge {
  readonly url: string;
  readonly tokenEnv: string;
  /** Oldest first, so that a new request moves no other to another page. */
  pathOf(repository: string, label: string): string;
  /** A function, since every template loads this file. */
  page(): z.ZodType<ListedRequest[]>;
}

const github: Forge = {
  url: 'https://api.github.com',
  tokenEnv: 'GITHUB_TOKEN',
  pathOf: (repository) => `repos/${repository}/pulls?state=open&sort=created&direction=asc`,
  page() {
    const repo = z.object({ id: z.number() });
    const request = z.object({
      number: z.int(),
      state: z.string(),
      title: z.string(),
      draft: z.boolean().optional(),
      updated_at: z.iso.datetime({ offset: true }),
      user: z.object({ login: z.string() }).nullish(),
      labels: z.array(z.object({ name: z.string() })),
      // A fork that was deleted leaves no repository.
      head: z.object({ sha: z.string(), ref: z.string(), repo: repo.nullish() }),
      base: z.object({ repo }),
    });
    return z.array(
      request.transform(({ number, state, title, draft, updated_at, user, labels, head, base }) => ({
        number,
        sha: head.sha,
        branch: head.ref,
        title,
        author: user?.login ?? '',
        labels: labels.map(({ name }) => name),
        isDraft: draft ?? false,
        isFork: head.repo?.id !== base.repo.id,
        updatedAt: updated_at,
        isOpen: state === 'open',
      })),
    );
  },
};

const gitlab: Forge = {
  url: 'https://gitlab.com/api/v4',
  tokenEnv: 'GITLAB_TOKEN',
  pathOf: (repository, label) =>
    `projects/${encodeURIComponent(repository)}/merge_requests?state=opened&order_by=created_at&sort=asc&labels=${encodeURIComponent(label)}`,
  page() {
    const request = z.object({
      iid: z.int(),
      state: z.string(),
      title: z.string(),
      draft: z.boolean().optional(),
      updated_at: z.iso.datetime({ offset: true }),
      author: z.object({ username: z.string() }).nullish(),
      labels: z.array(z.string()),
      // It is missing while GitLab prepares a new request.
      sha: z.string().nullish(),
      source_branch: z.string(),
      source_project_id: z.number().nullish(),
      target_project_id: z.number(),
    });
    return z.array(
      request.transform((one) => ({
        number: one.iid,
        sha: one.sha ?? '',
        branch: one.source_branch,
        title: one.title,
        author: one.author?.username ?? '',
        labels: one.labels,
        isDraft: one.draft ?? false,
        isFork: one.source_project_id !== one.target_project_id,
        updatedAt: one.updated_at,
        isOpen: one.state === 'opened',
      })),
    );
  },
};

export const FORGES = { github, gitlab };
