import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { z } from 'zod';

export async function shell(command: string, cwd: string): Promise<string> {
  return (await promisify(execFile)('bash', ['-c', command], { cwd })).stdout;
}

interface Tool {
  description: string;
  schema: z.ZodObject;
  run(input: Record<string, unknown>, cwd: string): Promise<string>;
}

/** The baselines' tools, with the names and arguments of Tenuto's. They run with no sandbox. */
export const TOOLS: Record<string, Tool> = {
  bash: {
    description: 'Run a command',
    schema: z.object({ command: z.string() }),
    run: ({ command }, cwd) => shell(String(command), cwd),
  },
  read: {
    description: 'Read a file',
    schema: z.object({ file_path: z.string() }),
    run: ({ file_path }, cwd) => readFile(join(cwd, String(file_path)), 'utf8'),
  },
};
