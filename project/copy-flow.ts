import { copyFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { walk } from '../dsl';
import { UsageError } from './errors';
import type { FlowLookup } from './flow-files';
import type { FlowInfo } from './flow-list';
import { loadFlow } from './flows';
import { displayPath } from './folders';

/** Copies a flow into `workflows/`, with the flows in and below its folder that it calls. Returns the new files. */
export function copyFlow({ path }: FlowInfo, lookup: FlowLookup): string[] {
  const { cwd } = lookup;
  const { compiled } = loadFlow(path, lookup);
  const called = [...(compiled ? walk(compiled.body) : [])].flatMap((node) =>
    node.kind === 'call' ? resolve(cwd, node.flow.file) : [],
  );
  const copies = [...new Set([path, ...called])]
    .filter((source) => !relative(dirname(path), source).startsWith('..'))
    .map((source) => ({ source, target: join(cwd, 'workflows', relative(dirname(path), source)) }))
    .filter(
      ({ source, target }) =>
        source === path || !existsSync(target) || !readFileSync(target).equals(readFileSync(source)),
    );
  const taken = copies.find(({ target }) => existsSync(target));
  if (taken) throw new UsageError(`${displayPath(taken.target, cwd)} exists already, so nothing was written`);
  for (const { source, target } of copies) {
    mkdirSync(dirname(target), { recursive: true });
    copyFileSync(source, target);
  }
  return copies.map(({ target }) => displayPath(target, cwd));
}
