import type { Call, Node, Step } from '../../dsl';
import { isActivityStep } from '../../interpreter/steps/activity';
import type { Mock } from './spec';

export type Mockable = Step | Call;

const MOCKABLE = new Set<Node['kind']>([
  'agent',
  'command',
  'guard',
  'checkpoint',
  'ask',
  'wait-for',
  'call',
]);

export function isMockable(node: Node): node is Mockable {
  return MOCKABLE.has(node.kind) || isActivityStep(node);
}

/** What a test may call a step, the most particular first. */
export function keysOf(step: Mockable): string[] {
  const { capture, name, kind } = step;
  return [
    capture ?? [],
    kind === 'wait-for' ? step.event : [],
    name,
    kind === 'checkpoint' ? '@checkpoint' : [],
  ].flat();
}

/** Hands out a test's mocks, call by call. */
export class MockQueue {
  private readonly callsMade = new Map<string, number>();

  constructor(private readonly mocks: Map<string, Mock[]>) {}

  keyFor(step: Mockable): string | undefined {
    return keysOf(step).find((key) => this.mocks.has(key));
  }

  next(key: string | undefined): Mock | undefined {
    if (key === undefined) return undefined;
    const calls = this.mocks.get(key) ?? [];
    const made = this.callsMade.get(key) ?? 0;
    this.callsMade.set(key, made + 1);
    const last = calls.at(-1);
    // The last call repeats, but a retry that did would never end.
    return calls[made] ?? (last?.$retry === undefined ? last : undefined);
  }
}
