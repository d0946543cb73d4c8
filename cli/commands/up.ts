import { EXIT, type ExitCode } from '../exit';
import { withTenuto } from '../session';
import { table } from '../terminal/layout';
import { type JsonOption, print, printJson } from '../terminal/output';

export default function up({ json }: JsonOption): Promise<ExitCode> {
  return withTenuto(async (tenuto) => {
    const services = await tenuto.services.up();
    // This wakes the workers of other projects' open runs, as after a reboot.
    await tenuto.list({ open: true });
    const { address, namespace, ui, taskQueue, serverPid, workerPid } = services;
    const rows = [
      ['server', `${address}, namespace ${namespace}${serverPid ? `, process ${serverPid}` : ''}`],
      ['worker', `task queue ${taskQueue}, process ${workerPid}`],
      ...(ui ? [['Temporal UI', ui]] : []),
    ];
    if (json) printJson(services);
    else print(table(rows, Infinity));
    return EXIT.ok;
  });
}
