import { GitHubStandIn } from '../github/stand-in';
import { GitHost } from './git-host';
import { Pulls } from './pulls';

export const BRANCH = 'tenuto/issue-1';
/** The issue has the first number. */
export const PR = 2;

export type Site = Awaited<ReturnType<typeof startSite>>;

/** GitHub, with one repository and one issue. */
export async function startSite(files?: Record<string, string>) {
  const [github, host] = [await GitHubStandIn.start(), await GitHost.start(files)];
  const pulls = await Pulls.start(github, host);
  github.issues.open('stranger', { title: 'The price is wrong', body: 'It should be 5.' });
  return { github, host, pulls, close: () => Promise.all([github.close(), host.close(), pulls.stop()]) };
}
