import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { PROGRAMS } from '../../dsl/programs';
import type { Folder, World } from '../support/world';
import type { Take } from './recordings';

export interface Cue extends Take {
  /** The line of stdout that it holds back until `go`. */
  pausesAt?: number;
  startsCommand?: boolean;
}

interface Call {
  args: string[];
  /** From stdin. */
  prompt: string;
  env: Record<string, string>;
  pid: number;
  commandPid?: number;
  at: number;
}

/** Gives a folder agent programs that replay these takes, one for each invocation, and no API key. */
export function stage(world: World, takes: Cue[], base: Folder = world.folder()) {
  const path = mkdtempSync(join(world.root, 'stage-'));
  writeFileSync(join(path, 'takes.json'), JSON.stringify(takes));
  const script = `#!/usr/bin/env node\nrequire(${JSON.stringify(join(__dirname, 'replay.js'))});\n`;
  for (const name of Object.keys(PROGRAMS)) writeFileSync(join(path, name), script, { mode: 0o755 });
  return {
    folder: base.withEnv({
      PATH: `${path}${delimiter}${base.env.PATH}`,
      REPLAY: path,
      ANTHROPIC_API_KEY: undefined,
    }),
    calls: (): Call[] =>
      globSync(`scratch/*/.${basename(path)}/call-*`, { cwd: world.tenutoHome, absolute: true, dot: true })
        .map((file) => JSON.parse(readFileSync(file, 'utf8')))
        .sort((left, right) => left.at - right.at)
        .map((call) => ({ ...call, pid: pidOf(call.title), commandPid: pidOf(`${call.title}-command`) })),
    go: () => writeFileSync(join(path, 'go'), ''),
  };
}

/** A process's own id means nothing outside its sandbox. One that has ended gets an id that none can have. */
function pidOf(title: string) {
  const table = execFileSync('ps', ['-eo', 'pid=,args=']).toString();
  return Number(new RegExp(`^\\s*(\\d+) ${title}( |$)`, 'm').exec(table)?.[1] ?? 2 ** 30);
}

export function sessionOf({ stdout }: Take) {
  return /"(?:session_id|thread_id|sessionID)":"([^"]+)"/.exec(stdout.join())![1];
}

export function valueOf(flag: string, { args }: Call) {
  return args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined;
}
