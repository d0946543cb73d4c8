import { trustedVariables } from '../../../activities/sandbox/program';
import { type Git, GitError } from '../../../storage/git/git';
import { push } from '../../../storage/git/push';
import { Repository } from '../../../storage/git/repository';
import { RemoteAway, type Session } from './session';
import { repositoryShape } from './shapes';

const AWAY =
  /resolve (host|proxy)|(failed to|couldn't) connect|connection (reset|refused|closed|timed out)|is unreachable|timed out|too slow|empty reply|recv failure|early EOF|unexpected disconnect|(error:|HTTP) (5\d\d|429)|internal server error|gnutls_(handshake|recv)|SSL_(connect|read|ERROR_SYSCALL)|TLS connect|HTTP\/2 stream|kex_exchange|broken pipe/i;

/** The remote `origin`. The token reaches only the git that talks to it, in a variable, and that git runs no hooks. */
export class Remote {
  private constructor(
    /** Its git has no token. */
    readonly repository: Repository,
    private readonly withToken: Repository,
    private readonly session: Session,
    readonly defaultBranch: string,
  ) {}

  static async of(session: Session): Promise<Remote> {
    const { activity, github, name } = session;
    const { context } = activity;
    const about = await github.request(repositoryShape, 'GET /repos/{owner}/{repo}');
    if (about.archived) throw new Error(`${name} is archived, so nothing can be pushed to it`);
    // For an app's token, GitHub gives every permission as false.
    if (about.permissions?.push === false && (await github.self()) !== undefined)
      throw new Error(`the GitHub token may not push to ${name}. It needs write access`);

    const variables = trustedVariables(activity);
    const login = Buffer.from(`x-access-token:${github.token}`).toString('base64');
    // Only GitHub gets it, wherever a remote, a submodule or `.lfsconfig` may point.
    const hosts = [about.clone_url, variables.GITHUB_API_URL?.trim()].flatMap((url) =>
      url ? new URL(url).origin : [],
    );
    const settings = withSettings(variables, [
      ...[...new Set(hosts)].flatMap((host): [string, string][] => [
        [`http.${host}/.extraHeader`, ''],
        [`http.${host}/.extraHeader`, `Authorization: Basic ${login}`],
      ]),
      ['http.lowSpeedLimit', '1'],
      ['http.lowSpeedTime', '120'],
      ['push.followTags', 'false'],
    ]);
    const folder = context.checkout?.origin ?? context.cwd;
    const repository = await Repository.around(folder, { ...variables, GIT_NO_REPLACE_OBJECTS: '1' });
    await checkSettings(repository.git, [github.token, login]);
    return new Remote(repository, await Repository.around(folder, settings), session, about.default_branch);
  }

  async tipOf(branch: string): Promise<string | undefined> {
    const ref = `refs/heads/${branch}`;
    const listed = await this.reach(() => this.withToken.git.lines('ls-remote', 'origin', ref));
    return listed.map((line) => line.split('\t')).find(([, name]) => name === ref)?.[0];
  }

  /** Gets the commits of a branch, and returns its tip. No ref moves. */
  async fetch(branch: string): Promise<string | undefined> {
    const tip = await this.tipOf(branch);
    const options = ['--quiet', '--no-tags', '--no-write-fetch-head'];
    if (tip) await this.reach(() => this.withToken.git.run(['fetch', ...options, 'origin', tip]));
    return tip;
  }

  async fetchBase(base: string): Promise<string> {
    const tip = await this.fetch(base);
    if (!tip) throw new Error(`${this.session.name} has no branch ${base}`);
    return tip;
  }

  /** Asks for the right to push, and sends nothing. */
  async tryPush(commit: string, branch: string): Promise<void> {
    const args = ['push', '--dry-run', '--recurse-submodules=no', 'origin', `${commit}:refs/heads/${branch}`];
    await this.reach(() => this.withToken.git.run(args)).catch((error: Error) => {
      if (!(error instanceof GitError)) throw error;
      throw new GitError(`nothing can be pushed to ${this.session.name} from here: ${error.message}`);
    });
  }

  /** Never by force. */
  push(base: string, commit: string, branch: string): Promise<void> {
    return this.reach(() => push(this.withToken, base, commit, branch));
  }

  private async reach<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      const message = this.session.hide(error.message);
      throw AWAY.test(message) ? new RemoteAway(message) : new GitError(message);
    }
  }
}

/** After those that the variables hold already. */
function withSettings(
  variables: Record<string, string>,
  settings: [string, string][],
): Record<string, string> {
  const first = Number(variables.GIT_CONFIG_COUNT ?? 0);
  const added = settings.flatMap(([key, value], index): [string, string][] => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...variables, ...Object.fromEntries(added), GIT_CONFIG_COUNT: String(first + settings.length) };
}

async function checkSettings(git: Git, secrets: string[]): Promise<void> {
  const scopes = ['--local', '--global', '--system'];
  const files = (await Promise.all(scopes.map((scope) => git.settings('.', scope, '--includes')))).flat();
  if (!files.some(([key]) => key === 'remote.origin.url'))
    throw new Error(
      'this repository has no remote `origin` to push to. Add it with `git remote add origin URL`',
    );
  const exposed = files.find((setting) => secrets.some((secret) => setting.join().includes(secret)));
  if (exposed)
    throw new Error(
      `git's \`${exposed[0].split('.', 1).join()}\` settings hold the GitHub token, and agents can read them. Take it out: Tenuto gives git the token itself. In GitHub Actions, check out with \`persist-credentials: false\``,
    );
}
