// The keeper of an ephemeral home. `ephemeral-home.ts` starts it, with the home's path.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ephemeralHomesIn, lastingHome } from '../../../storage/ephemeral';
import { Lock } from '../../../storage/lock';
import { FEATURES } from '../../index';
import { KEEPER_LOCK } from './ephemeral-home';
import { takeDown } from './take-down';

async function keep(home: string): Promise<void> {
  await once(process.stdin.resume(), 'close');
  await takeDown(home, FEATURES);
  // A keeper may itself be killed. A home gets its format only once it has a keeper.
  for (const other of ephemeralHomesIn(lastingHome(home)))
    if (existsSync(join(other, 'format')) && Lock.try(join(other, KEEPER_LOCK)))
      await takeDown(other, FEATURES);
}

// A CI runner signals every process of a job, and closes their output.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => undefined);
process.stderr.on('error', () => undefined);
const [, , homePath] = process.argv;
if (!homePath) throw new Error('the home folder must be the argument');
// A call that has been given up on may still be waiting.
void keep(homePath).then(() => process.exit());
