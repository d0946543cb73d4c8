import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import { Terminal } from '../../storage/terminal';
import { detachSignal, type WorkerContext } from '../context';
import { withTemporal } from '../temporal';

const POLL_MS = 200;

/** Hands an agent back when the terminal that took it over is gone, however it went. */
export async function watchTerminal({ home }: WorkerContext, id: string): Promise<void> {
  const terminal = new Terminal(home, id);
  while (terminal.isOpen()) await sleep(POLL_MS, undefined, { signal: detachSignal() });
  terminal.close();
  const run = Context.current().info.workflowExecution?.workflowId ?? '';
  await withTemporal(({ workflow }) => workflow.getHandle(run).signal('detach', { terminal: id }));
}
