import { Tenuto } from '../../dist';
import { type Contender, type Job, PROMPT, type Running } from '../job';
import type { Stage } from '../stage';

function flowOf(job: Job): string {
  switch (job.kind) {
    case 'sequence':
      return job.commands.map((command) => `Bash:"${command}"`).join(' ->\n');
    case 'items':
      return `Bash:"seq ${job.count}":items -> each({items}, as=n, limit=${job.limit}) => [ Bash:"echo {n}" ]`;
    case 'agents':
      return job.stages
        .map((agents) => `[${Array(agents).fill(`general-purpose:"${PROMPT}"`).join(' || ')}]`)
        .join(' ->\n');
    case 'approval':
      return `@review -> Bash:"${job.command}"`;
  }
}

export function tenuto({ project, env }: Stage): Contender {
  const home = new Tenuto({ cwd: project, env });
  const clients = [home];

  async function start(job: Job, cwd: string): Promise<Running> {
    const client = new Tenuto({ cwd, env });
    clients.push(client);
    const run = await client.start({ text: flowOf(job) });
    return {
      async ended() {
        const { status, error } = await run.result();
        if (status !== 'completed') throw new Error(`the run is ${status}: ${error?.message}`);
      },
      untilAsked: async () => void (await run.nextQuestion()),
      approve: async () => void (await run.answer({ decision: 'approve' })),
    };
  }

  return {
    name: 'Tenuto',
    start,
    pid: async () => Number((await home.services.up()).workerPid),
    recover: async () => void (await home.services.up()),
    async stop() {
      await home.services.down();
      await Promise.all(clients.map((client) => client.close()));
    },
  };
}
