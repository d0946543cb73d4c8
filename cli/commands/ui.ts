import { once } from 'node:events';
import open from 'open';
import { serveDashboard } from '../../dashboard/server';
import { printable } from '../../display/printable';
import { UsageError } from '../../project/errors';
import { EXIT } from '../exit';
import { type JsonOption, print, printJson, report } from '../terminal/output';

interface UiOptions extends JsonOption {
  host?: string;
  port?: string;
  open: boolean;
}

export default async function ui({ json, host, port, open: mayOpen }: UiOptions): Promise<never> {
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) < 65_536))
    throw new UsageError('--port is a number from 0 to 65535');
  if (host === '') throw new UsageError('--host is a name or an address');
  const dashboard = await serveDashboard({
    host,
    port: port === undefined ? undefined : Number(port),
    onNotice: (notice) => report(printable(notice)),
  });
  const { url } = dashboard;
  const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  if (json) printJson({ url });
  else {
    print(url);
    report('Whoever has this address can run commands as you. Ctrl-C stops the dashboard, and runs go on.');
  }
  // With no browser, the address is there to copy.
  if (mayOpen && !json && process.stdout.isTTY) await open(url).catch(() => undefined);
  await stopped;
  await dashboard.close();
  // A feed may be in the middle of a call that would connect again.
  process.exit(EXIT.ok);
}
