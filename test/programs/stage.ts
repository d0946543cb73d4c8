import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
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
      readdirSync(path)
        .filter((name) => name.startsWith('call-'))
        .sort()
        .map((name) => JSON.parse(readFileSync(join(path, name), 'utf8'))),
    go: () => writeFileSync(join(path, 'go'), ''),
  };
}

export function sessionOf({ stdout }: Take) {
  return /"(?:session_id|thread_id|sessionID)":"([^"]+)"/.exec(stdout.join())![1];
}

export function valueOf(flag: string, { args }: Call) {
  return args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined;
}
