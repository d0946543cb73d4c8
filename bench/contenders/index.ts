import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import getPort from 'get-port';
import { Tenuto } from '../../dist';
import type { Contender } from '../job';
import type { Stage } from '../stage';
import { langGraph } from './langgraph';
import { handWritten } from './temporal';
import { tenuto } from './tenuto';

export async function startContenders(stage: Stage, only?: string[]): Promise<Contender[]> {
  const client = new Tenuto({ cwd: stage.project, env: stage.env });
  const { address } = await client.services.up();
  await client.close();
  const starters: Record<string, () => Contender | Promise<Contender>> = {
    Tenuto: () => tenuto(stage),
    'Hand-written': () => handWritten('Hand-written', address, stage),
    'Default server': () => onDefaultServer(stage),
    LangGraph: () => langGraph(stage),
  };
  const contenders: Contender[] = [];
  // Tenuto is always among them, because it stops the server.
  for (const [name, start] of Object.entries(starters))
    if (name === 'Tenuto' || (only?.includes(name) ?? true)) contenders.push(await start());
  return contenders;
}

async function onDefaultServer(stage: Stage): Promise<Contender> {
  const port = await getPort({ host: '127.0.0.1' });
  const options = ['--ip', '127.0.0.1', '--port', `${port}`, '--db-filename', join(stage.root, 'default.db')];
  const server = spawn(stage.temporal, ['server', 'start-dev', '--headless', ...options], {
    env: stage.env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  await once(server.stdout, 'data');
  const contender = await handWritten('Default server', `127.0.0.1:${port}`, stage);
  return { ...contender, stop: () => contender.stop().finally(() => server.kill('SIGKILL')) };
}
