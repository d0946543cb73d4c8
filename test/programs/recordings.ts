import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** What one invocation of a real program printed, and how it ended. */
export interface Take {
  stdout: string[];
  stderr: string[];
  /** Absent if it did not end by itself. */
  code?: number;
}

const folderOf = (program: string) => join(__dirname, 'recordings', program);

export function recording(program: string, scene: string): Take[] {
  return JSON.parse(readFileSync(join(folderOf(program), `${scene}.json`), 'utf8'));
}

/** Saves the raw streams in a step's spool, with each of `places` in place of a path of this machine. */
export function record(program: string, scene: string, spool: string, places: Record<string, string>) {
  const read = (job: string, name: string) => {
    const text = existsSync(join(spool, job, name)) ? readFileSync(join(spool, job, name), 'utf8') : '';
    return Object.entries(places)
      .reduce((scrubbed, [place, path]) => scrubbed.replaceAll(path, place), text)
      .replace(/(tenuto-test|world|folder|project)-\w{6}\b/g, '$1')
      .split('\n')
      .filter(Boolean);
  };
  const takes = readdirSync(spool)
    .filter((name) => /^\d+-\d+$/.test(name) && existsSync(join(spool, name, 'stdout')))
    .sort()
    .map((job): Take => {
      const [code] = read(job, 'exit').map(Number);
      return { stdout: read(job, 'stdout'), stderr: read(job, 'stderr'), code };
    });
  mkdirSync(folderOf(program), { recursive: true });
  writeFileSync(join(folderOf(program), `${scene}.json`), `${JSON.stringify(takes, null, 2)}\n`);
}
