import type { Variables } from '../../project/variables';
import type { Home, ServerState } from '../../storage/home';
import { signal } from '../../storage/signal';
import { failedToStart, isReady } from './daemons';
import { finishStart, launch } from './launch-server';
import { prepareDatabase } from './upgrade';

export { addressOf, DIRECT } from './launch-server';

const ATTEMPTS = 4;

/** Starts this home's Temporal server, unless it runs already. `meanwhile` is called while it comes up. */
export async function ensureServer(
  home: Home,
  variables: Variables,
  program: () => Promise<string>,
  meanwhile?: (address: string) => unknown,
  notice?: (message: string) => void,
): Promise<ServerState> {
  const { server } = home;
  const running = (): ServerState | undefined => {
    const state = isReady(server) ? server.state() : undefined;
    return state?.guard && state;
  };
  return (
    running() ??
    server.exclusively(async () => {
      // Another program may take one of the server's own ports between its look and its start.
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (!server.isAlive() || !server.state()?.guard) {
          const path = await program();
          await endUnguarded(home);
          await prepareDatabase(home, variables, path, notice);
          await launch(home, variables, path);
        }
        const state = running() ?? (await finishStart(home, meanwhile));
        if (state) return state;
      }
      throw failedToStart('the Temporal server', server);
    })
  );
}

/** An earlier Tenuto may have left one running. It loses nothing by this, and would wait out its workers' polls. */
async function endUnguarded({ server }: Home): Promise<void> {
  const pid = server.pid();
  if (pid) signal(pid, 'SIGKILL');
  await server.stop();
}
