// A worker runs this file, with the home folder as its argument, when it finds the local server dead.
import type { Variables } from '../../project/variables';
import { Home } from '../../storage/home';
import { ensureServer } from './server';
import { programToRestart } from './temporal-program';

const home = new Home(process.argv[2] ?? '');
const program = home.server.state()?.program;
if (program && !home.server.markedAt('stopped')) {
  const variables = process.env as Variables;
  void ensureServer(home, variables, () => programToRestart(home, variables, program));
}
