import type { SavedEnvironment } from './environments';
import { readText, writeDurably } from './files';
import type { Home } from './home';

// The shell variables of a run that has ended, for a resume that has no shell of its own. They are sealed, and lie in
// the run's spool, so they go when the run does.

const FILE = 'shell';

interface Owner {
  spool: string;
  environment: string;
}

export async function keepShell(home: Home, { spool, environment }: Owner): Promise<void> {
  const shell = home.environments.load(environment)?.shell;
  if (shell)
    await writeDurably(home.spool(spool).create().file(FILE), await home.vault.seal(JSON.stringify(shell)));
}

/** A run that was terminated has its open file for a while longer. */
export function keptShell(home: Home, { spool, environment }: Owner): SavedEnvironment['shell'] | undefined {
  const open = home.environments.load(environment);
  if (open) return open.shell;
  const sealed = readText(home.spool(spool).file(FILE));
  return sealed ? (JSON.parse(home.vault.unseal(sealed)) as SavedEnvironment['shell']) : undefined;
}
