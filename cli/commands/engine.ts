import { once } from 'node:events';
import type { Command } from '@commander-js/extra-typings';
import { printableLine } from '../../display/printable';
import { counted } from '../../display/words';
import { openWorkspace } from '../../features';
import { tryServices } from '../../features/doctor/live';
import { checkChats } from '../../features/events/chat/doctor';
import { command, exitWith } from '../command';
import { EXIT } from '../exit';
import { withTenuto } from '../session';
import { table } from '../terminal/layout';
import { colorsFor, print, printJson, report } from '../terminal/output';

export function addEngineCommands(program: Command): void {
  program.commandsGroup('The engine (it starts by itself):');
  addUp(program);
  addDown(program);
  addWorker(program);
  addGc(program);
  addCodec(program);
  addDoctor(program);
}

function addUp(parent: Command): void {
  command(parent, 'up', "start the server and this project's worker").action(
    exitWith(({ json }) =>
      withTenuto(async (tenuto) => {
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
      }),
    ),
  );
}

function addDown(parent: Command): void {
  command(parent, 'down', 'stop the server and all workers').action(
    exitWith(async ({ json }) => {
      const stopped = await withTenuto((tenuto) => tenuto.services.down());
      const workers = stopped.workers.length;
      const what = [
        stopped.server && 'the server',
        workers > 0 && (workers === 1 ? '1 worker' : `${workers} workers`),
      ].filter(Boolean);
      if (json) printJson(stopped);
      else
        report(
          what.length > 0
            ? `Stopped ${what.join(' and ')}. Open runs go on with the next command.`
            : 'No server or worker was running.',
        );
      return EXIT.ok;
    }),
  );
}

function addWorker(parent: Command): void {
  command(parent, 'worker', "run this project's worker in the foreground").action(
    exitWith(async ({ json }) => {
      const child = await withTenuto((tenuto) => tenuto.services.runWorker());
      if (json) printJson({ workerPid: child.pid });
      for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));
      const [code] = (await once(child, 'exit')) as [number | null];
      return code === 0 ? EXIT.ok : EXIT.failed;
    }),
  );
}

function addGc(parent: Command): void {
  command(parent, 'gc', 'remove blobs, logs, snapshots and losing branches that no run needs')
    .option('--dry-run', 'only count them')
    .action(
      exitWith(async ({ json, dryRun }) => {
        const result = await withTenuto(async ({ services }) => ({
          ...(await services.cleanUp({ dryRun })),
          branches: await services.removeLosingBranches({ dryRun }),
        }));
        if (json) {
          printJson(result);
          return EXIT.ok;
        }
        const blobs = `${counted(result.blobs, 'blob')} (${(result.blobBytes / 1e6).toFixed(1)} MB)`;
        print(
          `${dryRun ? 'Would remove' : 'Removed'} ${blobs}, and the logs and snapshots of ${counted(result.spools, 'run')}.`,
        );
        for (const branch of result.branches.removed)
          print(`${dryRun ? 'Would remove' : 'Removed'} the branch ${printableLine(branch)}.`);
        for (const { branch, reason } of result.branches.kept)
          report(printableLine(`Kept the branch ${branch}: ${reason}.`));
        for (const { name, asOf, entry } of result.others) {
          const kept = `All that was stored after ${asOf} is kept for ${name}, until its own clean-up has run.`;
          report(printableLine(`${kept} If that cluster is gone for good, delete ${entry}`));
        }
        return EXIT.ok;
      }),
    );
}

function addCodec(parent: Command): void {
  command(parent, 'codec', 'let the Temporal UI read encrypted runs').action(
    exitWith(async ({ json }) => {
      const server = await withTenuto((tenuto) => tenuto.services.serveCodec());
      const { url, origin } = server;
      const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
      if (json) printJson({ url, origin });
      else {
        const forUi = origin ? `the Temporal UI at ${origin}` : 'no UI, until TENUTO_CODEC_ORIGIN names one';
        report(`The codec endpoint is ${url}, for the Temporal CLI and ${forUi}.`);
      }
      await stopped;
      server.close();
      return EXIT.ok;
    }),
  );
}

function addDoctor(parent: Command): void {
  command(parent, 'doctor', 'check the set-up')
    .option('--live', 'also send one small, paid request to each model service')
    .action(
      exitWith(async ({ json, live }) => {
        const findings = await withTenuto((tenuto) => tenuto.services.doctor());
        const hasSettings = findings.some(({ name, status }) => name === 'settings' && status === 'ok');
        if (hasSettings) findings.push(...checkChats(openWorkspace()));
        if (live && hasSettings) findings.push(...(await tryServices(openWorkspace())));
        const colors = colorsFor(process.stdout);
        const marks = { ok: colors.green('✓'), warning: colors.yellow('!'), error: colors.red('✗') };
        const rows = findings.map(({ name, status, detail }) => [
          `${marks[status]} ${name}`,
          printableLine(detail),
        ]);
        if (json) printJson(findings);
        else print(table(rows, Infinity));
        return findings.some(({ status }) => status === 'error') ? EXIT.failed : EXIT.ok;
      }),
    );
}
