import ms from 'ms';
import { type Arm, type Node, showArgument, showText } from '../dsl';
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
    case 'agent':
      return oneLine(node.continues ? `${node.name}, continuing ${node.continues}` : node.name);
    default:
      return 'name' in node ? oneLine(node.name) : node.kind;
  }
}

/** The start of a step's prompt, command or message. */
export function detailOf(node: Node): string {
  const detail = oneLine(textOf(node));
  return 'name' in node && detail === oneLine(node.name) ? '' : detail;
}

export function conditionOf({ tests }: Arm): string {
  return oneLine(tests.map(({ text, capture }) => (capture ? `${text} → ${capture}` : text)).join(' and '));
}

function textOf(node: Node): string {
  if (node.kind === 'value') return showArgument(node.value);
  if ('ms' in node)
    return typeof node.ms === 'number' ? ms(node.ms, { long: true }) : `${showArgument(node.ms)} seconds`;
  if (!('arguments' in node)) return showText(node);
  return Object.entries(node.arguments)
    .map(([name, value]) => `${name}=${showArgument(value)}`)
    .join(', ');
}

function oneLine(text: string): string {
  return printableLine(text.slice(0, LONGEST));
}
