import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { placeOf, siteOf } from '../../dist/features/snapshots/site';
import { Folder } from '../../dist/features/snapshots/store/folder';
import { Home } from '../../dist/storage/home';
import type { Stage } from '../stage';
import { type Figures, seconds, type Workload } from './workload';

const FILES = 50_000;
const FILES_IN_A_FOLDER = 20;
const CHANGED = 10;
const LATER = 7;

export const snapshots: Workload = {
  name: 'snapshots',
  rounds: 1,
  measure: ({ name }, stage) => (name === 'Tenuto' ? timeSnapshots(stage) : Promise.resolve({})),
};

export async function timeSnapshots({ root, env }: Pick<Stage, 'root' | 'env'>): Promise<Figures> {
  const cwd = mkdtempSync(join(root, 'repository-'));
  const folderOf = (file: number): string =>
    join(cwd, `package-${Math.floor(file / 1000)}`, `module-${Math.floor(file / FILES_IN_A_FOLDER)}`);
  const pathOf = (file: number): string => join(folderOf(file), `file-${file}.ts`);
  for (let file = 0; file < FILES; file++) {
    mkdirSync(folderOf(file), { recursive: true });
    writeFileSync(pathOf(file), `export const value = ${file};\n`.repeat(50));
  }
  writeFileSync(join(cwd, '.gitignore'), 'node_modules/\ndist/\ncoverage/\n*.log\n.DS_Store\n');
  execFileSync('sh', ['-c', 'git init -q && git add -A'], { cwd, env });

  const where = { cwd, project: cwd, home: new Home(mkdtempSync(join(root, 'home-'))), variables: env };
  const place = await placeOf(where);
  const folder = Folder.at(where.home.path, place.root);
  const snapshot = (): Promise<void> =>
    folder.locked(async () => {
      await folder.settle(siteOf(where, place));
      const { problem } = await folder.mark();
      if (problem) throw new Error(problem);
    });

  const first = await seconds(snapshot);
  const later: number[] = [];
  const cpuBefore = cpuSeconds();
  for (let round = 0; round < LATER; round++) {
    for (let file = round; file < FILES; file += FILES / CHANGED)
      appendFileSync(pathOf(file), '// changed\n');
    later.push(await seconds(snapshot));
  }
  return {
    'The first snapshot of 50,000 files, s': first,
    'A later one, with 10 files changed, s':
      later.sort((left, right) => left - right)[Math.floor(LATER / 2)] ?? NaN,
    'CPU time of a later one, s': (cpuSeconds() - cpuBefore) / LATER,
  };
}

/** Of this process and the children that have ended, which Linux counts in hundredths of a second. */
function cpuSeconds(): number {
  const fields = readFileSync('/proc/self/stat', 'utf8')
    .replace(/^.*\) /, '')
    .split(' ');
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / 100;
}
