import { once } from 'node:events';
import { EXIT, type ExitCode } from '../exit';
import { withTenuto } from '../session';
import { type JsonOption, printJson } from '../terminal/output';

export default async function worker({ json }: JsonOption): Promise<ExitCode> {
  const child = await withTenuto((tenuto) => tenuto.services.runWorker());
  if (json) printJson({ workerPid: child.pid });
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));
  const [code] = (await once(child, 'exit')) as [number | null];
  return code === 0 ? EXIT.ok : EXIT.failed;
}
