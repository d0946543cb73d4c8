import { join } from 'node:path';
import { z } from 'zod';
import { trustedVariables } from '../../activities/sandbox/program';
import { PACKAGE_ROOT } from '../../project/locations';
import { namesFromDotenv, type Variables } from '../../project/variables';
import { Daemon } from '../../storage/daemon';
import { digest } from '../../storage/digest';
import { namesIn } from '../../storage/files';
import type { Site } from './files/hidden';
import { searchFolder } from './store/location';

const MAIN = join(PACKAGE_ROOT, 'dist', 'features', 'search', 'background-main.js');
const FOR_DOWNLOADS =
  /^(PATH|HOME|TMPDIR|HF_ENDPOINT|(https?|no)_proxy|NODE_(PATH|EXTRA_CA_CERTS)|SSL_CERT_FILE|npm_config_.*|NPM_TOKEN)$/i;

export const jobSchema = z.object({
  root: z.string(),
  homePath: z.string(),
  /** The setting `searchModel`. */
  model: z.string().optional(),
});

export type Job = z.infer<typeof jobSchema>;

/** The process that parses and embeds the rest of a folder's files. It ends when it has. */
export function backgroundOf(homePath: string, root: string): Daemon<Job> {
  return new Daemon(join(searchFolder(homePath, 'jobs'), digest(root, 16)));
}

export function allBackgrounds(homePath: string): Daemon<Job>[] {
  const folder = searchFolder(homePath, 'jobs');
  return namesIn(folder).map((name) => new Daemon(join(folder, name)));
}

export async function startBackground(site: Site, model: string | undefined): Promise<void> {
  const { homePath, root } = site;
  const daemon = backgroundOf(homePath, root);
  if (daemon.isAlive()) return;
  await daemon.exclusively(async () => {
    if (daemon.isAlive()) return;
    await daemon.start([process.execPath, MAIN], downloadVariables(site), { root, homePath, model });
  });
}

export async function stopBackgrounds(homePath: string): Promise<void> {
  await Promise.all(allBackgrounds(homePath).map((daemon) => daemon.stop()));
}

/** A project's `.env` may name a mirror for the model, whose checksum is known. It has no say in what npm installs. */
export function downloadVariables({ root, project, variables }: Site): Variables {
  const fromProject = namesFromDotenv(variables).filter((name) => name !== 'HF_ENDPOINT');
  const trusted = Object.entries(trustedVariables({ context: { cwd: root, project }, variables }));
  return Object.fromEntries(
    trusted.filter(([name]) => FOR_DOWNLOADS.test(name) && !fromProject.includes(name)),
  );
}
