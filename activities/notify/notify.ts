import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { StepContext } from '../../protocol/step';
import type { Host } from '../context';

export async function notify(
  { home }: Host,
  { context, message }: { context: StepContext; message: string },
): Promise<void> {
  const spool = home.spool(context.spool).part(0);
  await spool.once(async () => {
    const entry = { time: new Date().toISOString(), run: context.run, project: context.project, message };
    await appendFile(join(home.path, 'notifications.log'), `${JSON.stringify(entry)}\n`);
    spool.append('stdout', `${message}\n`);
    return true;
  });
}
