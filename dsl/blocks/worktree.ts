import { place } from '../analysis/context';
import { type Reader, readOptions } from '../analysis/options';
import { template, yesOrNo } from '../analysis/readers';
import { sequenceOf } from '../analysis/structure';
import { fixedText } from '../analysis/templates';
import type { Template, Worktree } from '../compiled-flow';
import type { BlockSite } from './block-site';

/** A shell runs the text as it is, so a value inside it would become code. */
export const setUpCommand: Reader<Template> = {
  expected:
    'a command with no value in it, or one value that is the whole command. To use a value, start the body with a `Bash` step',
  read(data, site, name) {
    const parts = template.read(data, site, name);
    return Array.isArray(parts) && (parts.length === 1 || fixedText(parts) !== undefined) ? parts : undefined;
  },
};

const OPTIONS = { branch: template, from: template, setup: setUpCommand, merge: yesOrNo };

export function worktree(block: BlockSite): Worktree {
  const { flow, item } = block;
  const start = place(item.span, flow);
  const options = readOptions(block, block, OPTIONS);
  const body = flow.conversations.inWorktree(start.id, () => sequenceOf(item.items, item.open.span, flow));
  return { kind: 'worktree', ...start, ...options, merge: options.merge ?? true, body };
}
