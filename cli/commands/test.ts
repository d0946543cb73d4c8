import { openWorkspace } from '../../features';
import {
  type ArmCoverage,
  findTests,
  mergeCoverage,
  testFlow,
  type TestResult,
} from '../../features/flow-tests';
import { EXIT, type ExitCode } from '../exit';
import { colorsFor, type JsonOption, print, printJson } from '../terminal/output';
import { drawCoverage, drawResult, drawTally } from '../testing/report';

interface TestOptions extends JsonOption {
  coverage?: boolean;
}

export default async function test(targets: string[], { json, coverage }: TestOptions): Promise<ExitCode> {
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
}

function asJson({ file, passed, path, message, arms }: TestResult, allArms?: ArmCoverage[]): object {
  const flowFiles = new Set(arms.map((arm) => arm.file));
  const untaken = allArms
    ?.filter((arm) => !arm.taken && flowFiles.has(arm.file))
    .map(({ taken, ...arm }) => arm);
  return { file, passed, path, message, untaken };
}
