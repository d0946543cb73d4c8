// The process that runs one command in a sandbox and is its proxy. It is part of the job, not of the
// worker, so the command keeps its network when the worker restarts.
import { readFileSync } from 'node:fs';
import { runInBubblewrap } from './bubblewrap';
import { type Confinement, INNER } from './confinement';
import { Exits } from './network/proxy';
import { type Login, LOGINS } from './packages/registry';
import { runInSeatbelt } from './seatbelt';
import { takeOver } from './take-over';

const NOT_RUN = 126;

const [, , file = '', runningSandbox] = process.argv;
const confinement = JSON.parse(readFileSync(file, 'utf8')) as Confinement;
const variables = Object.entries(process.env)
  .filter(([name]) => name.startsWith(INNER))
  .map(([name, value = '']): [string, string] => [name.slice(INNER.length), value]);
const exits = new Exits(confinement.network, JSON.parse(process.env[LOGINS] ?? '[]') as Login[]);
const run = process.platform === 'darwin' ? runInSeatbelt : runInBubblewrap;

(runningSandbox
  ? takeOver(confinement, runningSandbox, exits)
  : run(confinement, Object.fromEntries(variables), exits)
).then(
  (code) => process.exit(code),
  (error: Error) => {
    const what = runningSandbox ? 'was stopped' : 'did not run, because its sandbox could not be made';
    console.error(`The command ${what}: ${error.message}`);
    process.exit(NOT_RUN);
  },
);
