import type { Command } from '@commander-js/extra-typings';
import { openWorkspace } from '../../features';
import {
  type ArmCoverage,
  findTests,
  mergeCoverage,
  testFlow,
  type TestResult,
} from '../../features/flow-tests';
import { command, exitWith } from '../command';
import { EXIT } from '../exit';
import { colorsFor, print, printJson } from '../terminal/output';
import { drawCoverage, drawResult, drawTally } from './report';

export function addTest(parent: Command): void {
  command(parent, 'test [files...]', 'run .flow.test files, or all in a folder')
    .option('--coverage', 'list the arms that no test took')
    .action(
      exitWith(async (targets, { json, coverage }) => {
        const colors = colorsFor(process.stdout);
        const workspace = openWorkspace();
        const results: TestResult[] = [];
        for (const file of findTests(targets.length > 0 ? targets : ['.'])) {
          const result = await testFlow(file, workspace);
          results.push(result);
          if (!json) print(drawResult(result, colors, process.stdout.columns || 80));
        }

        const arms = coverage ? mergeCoverage(results.flatMap((result) => result.arms)) : undefined;
        if (json) printJson(results.map((result) => asJson(result, arms)));
        else {
          // A failed test ends with a blank line of its own.
          if (results.at(-1)?.passed) print('');
          if (arms) print(`${drawCoverage(arms, colors)}\n`);
          print(drawTally(results, colors));
        }
        return results.every(({ passed }) => passed) ? EXIT.ok : EXIT.failed;
      }),
    );
}

function asJson({ file, passed, path, message, arms }: TestResult, allArms?: ArmCoverage[]): object {
  const flowFiles = new Set(arms.map((arm) => arm.file));
  const untaken = allArms
    ?.filter((arm) => !arm.taken && flowFiles.has(arm.file))
    .map(({ taken, ...arm }) => arm);
  return { file, passed, path, message, untaken };
}
