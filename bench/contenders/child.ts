import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';

/** Starts a baseline's process, and waits until it says that it is ready. */
export async function startChild(
  script: string,
  args: string[],
  env: NodeJS.ProcessEnv,
): Promise<ChildProcess> {
  const child = fork(script, args, { env });
  const failed = once(child, 'exit').then(() => Promise.reject(new Error(`${script} did not start`)));
  await Promise.race([once(child, 'message'), failed]);
  return child;
}
