import ms from 'ms';
import { type Arm, type Node, showArgument, showDetail } from '../dsl';
import { printableLine } from './printable';

const LONGEST = 300;

/** What a node is called in a picture. */
export function titleOf(node: Node): string {
  switch (node.kind) {
    case 'each':
      return oneLine(
        `each ${node.as} of ${showArgument(node.over)}, ${typeof node.limit === 'number' ? node.limit : showArgument(node.limit)} at a time`,
      );
    case 'route':
      return oneLine(`route ${node.about ? showArgument(node.about) : ''}`);
    case 'best':
      return `best of ${node.branches.length}, each in a worktree`;
    case 'label':
      return `${node.name}, up to ${node.maxPasses} ${node.maxPasses === 1 ? 'pass' : 'passes'}`;
    default:
      return 'name' in node ? oneLine(node.name) : node.kind;
  }
}

/** The start of a step's prompt, command or message. */
export function detailOf(node: Node): string {
  const text = oneLine(textOf(node));
  const continued = node.kind === 'agent' && node.continues && `continues ${node.continues}`;
  return [continued, text !== titleOf(node) && text].filter(Boolean).join(': ');
}

export function conditionOf({ tests }: Arm): string {
  return oneLine(tests.map(({ text, capture }) => (capture ? `${text} → ${capture}` : text)).join(' and '));
}

function textOf(node: Node): string {
  return 'ms' in node && typeof node.ms === 'number' ? ms(node.ms, { long: true }) : showDetail(node);
}

function oneLine(text: string): string {
  return printableLine(text.slice(0, LONGEST));
}
