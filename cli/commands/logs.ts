import type { LogEntry } from '../../index';
import { EXIT, type ExitCode } from '../exit';
import { printLogs } from '../log-printer';
import { withTenuto } from '../session';
import { type JsonOption, printJson } from '../terminal/output';

export default function logs(
  run: string,
  step: string | undefined,
  { json, follow }: JsonOption & { follow?: boolean },
): Promise<ExitCode> {
  return withTenuto(async (tenuto) => {
    const entries = (await tenuto.find(run)).logs({ step, follow });
    if (json) printJson(await collect(entries));
    else await printLogs(entries);
    return EXIT.ok;
  });
}

async function collect(entries: AsyncIterable<LogEntry>): Promise<LogEntry[]> {
  const all: LogEntry[] = [];
  for await (const entry of entries) all.push(entry);
  return all;
}
