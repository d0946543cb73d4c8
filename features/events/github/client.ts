import type { Octokit } from '@octokit/core';
import { composePaginateRest } from '@octokit/plugin-paginate-rest';
import { z } from 'zod';
import { UsageError } from '../../../project/errors';
import type { Variables } from '../../../project/variables';
import { connect } from './connection';
import { GitHubError, unlessMissing } from './errors';
import { findRepository, parseRepository, type Repository } from './repository';
import { userShape } from './shapes';

const PUBLIC_API = 'https://api.github.com';
const LARGEST_PAGE = 100;

type Parameters = Record<string, unknown>;

export interface GitHubOptions {
  variables: Variables;
  /** A folder of the checkout whose remote names the repository. */
  cwd: string;
  /** `owner/name`, in place of the remote's. */
  repository?: string;
  signal?: AbortSignal;
}

/** One repository, through the REST API. A route is written as in GitHub's docs, and gets `{owner}` and `{repo}`. */
export class GitHub {
  private constructor(
    readonly repository: Repository,
    readonly token: string,
    private readonly octokit: Octokit,
  ) {}

  static async open({ variables, cwd, repository, signal }: GitHubOptions): Promise<GitHub> {
    const token = variables.GITHUB_TOKEN?.trim() || variables.GH_TOKEN?.trim();
    if (!token) throw new UsageError('GitHub needs a token. Set GITHUB_TOKEN or GH_TOKEN');
    // The error about a bad header would quote it.
    if (!/^[!-~]+$/.test(token)) throw new UsageError('the GitHub token has a character that no token has');
    const address = (variables.GITHUB_API_URL?.trim() || PUBLIC_API).replace(/\/+$/, '');
    if (!/^https?:\/\/[^@]+$/.test(address) || !URL.canParse(address))
      throw new UsageError('GITHUB_API_URL is not an address such as https://github.example.com/api/v3');
    const found = repository ? parseRepository(repository) : await findRepository(cwd, variables);
    return new GitHub(found, token, connect({ address, token, variables, signal }));
  }

  async request<T>(shape: z.ZodType<T>, route: string, parameters: Parameters = {}): Promise<T> {
    const response = await this.octokit.request(route, this.filled(route, parameters));
    return parse(shape, response.data, route);
  }

  /** The items of a list. A page is fetched only when the loop reaches it. */
  async *each<T>(shape: z.ZodType<T>, route: string, parameters: Parameters = {}): AsyncGenerator<T> {
    const paged = this.filled(route, { per_page: LARGEST_PAGE, ...parameters });
    for await (const { data } of composePaginateRest.iterator(this.octokit, route, paged))
      yield* parse(z.array(shape), data, route);
  }

  async all<T>(shape: z.ZodType<T>, route: string, parameters: Parameters = {}): Promise<T[]> {
    const items: T[] = [];
    for await (const item of this.each(shape, route, parameters)) items.push(item);
    return items;
  }

  /** A GraphQL query, which gets `$owner` and `$repo`. */
  async query<T>(shape: z.ZodType<T>, query: string, variables: Parameters): Promise<T> {
    return parse(shape, await this.octokit.graphql(query, { ...this.repository, ...variables }), 'a query');
  }

  /** `author_association` cannot tell: a member or a collaborator may have only read access. */
  async canWrite(login: string): Promise<boolean> {
    const route = 'GET /repos/{owner}/{repo}/collaborators/{username}/permission';
    const shape = z.object({ permission: z.string() });
    const found = await this.request(shape, route, { username: login }).catch(unlessMissing);
    // GitHub gives the role `maintain` as `write`, and `triage` as `read`.
    return found?.permission === 'admin' || found?.permission === 'write';
  }

  /** The login of the token's user. An app's token, such as that of GitHub Actions, has none. */
  async self(): Promise<string | undefined> {
    try {
      return (await this.request(userShape, 'GET /user')).login;
    } catch (error) {
      if (error instanceof GitHubError && error.status === 403) return undefined;
      throw error;
    }
  }

  /** GitHub's own time, which is the one that its lists go by. */
  async now(): Promise<number> {
    const { headers } = await this.octokit.request('GET /repos/{owner}/{repo}', { ...this.repository });
    return Date.parse(headers.date ?? '') || Date.now();
  }

  private filled(route: string, parameters: Parameters): Parameters {
    return route.includes('{owner}') ? { ...this.repository, ...parameters } : parameters;
  }
}

function parse<T>(shape: z.ZodType<T>, answer: unknown, route: string): T {
  const { data, error } = shape.safeParse(answer);
  if (error)
    throw new GitHubError(`the answer to ${route} is not what GitHub documents:\n${z.prettifyError(error)}`);
  return data;
}
