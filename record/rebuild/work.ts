import type { AgentSpec, StepContext } from '../../protocol/step';
import type { WorkEnd } from './facts';

/** An activity or an agent, as a history shows it. */
export interface Work {
  name: string;
  context?: StepContext;
  persona?: AgentSpec;
  end?: WorkEnd;
  ended?: (end: WorkEnd) => void;
}

interface WorkQuery {
  name: string;
  fits: (input: unknown, context: StepContext | undefined) => boolean;
  found: (work: Work) => void;
}

/** Pairs what the interpreter asks for with the work in a history. Equal requests are served in their order. */
export class RecordedWork {
  private readonly byId = new Map<string, Work>();
  private readonly wanted = new Set<WorkQuery>();
  /** With their inputs. */
  private readonly unclaimed = new Map<Work, unknown>();

  /** Returns the function that takes the request back. */
  want(wanted: WorkQuery): () => void {
    for (const [work, input] of this.unclaimed) {
      if (work.name !== wanted.name || !wanted.fits(input, work.context)) continue;
      this.unclaimed.delete(work);
      wanted.found(work);
      return () => undefined;
    }
    this.wanted.add(wanted);
    return () => void this.wanted.delete(wanted);
  }

  began(id: string, name: string, input: unknown): void {
    const context =
      name === 'mergeWorktree' ? (input as StepContext) : (input as { context?: StepContext })?.context;
    const work: Work = { name, context, persona: (input as { persona?: AgentSpec } | undefined)?.persona };
    this.byId.set(id, work);
    for (const wanted of this.wanted) {
      if (wanted.name !== name || !wanted.fits(input, context)) continue;
      this.wanted.delete(wanted);
      return wanted.found(work);
    }
    this.unclaimed.set(work, input);
  }

  ended(id: string, end: WorkEnd): void {
    const work = this.byId.get(id);
    this.byId.delete(id);
    if (work?.ended) work.ended(end);
    else if (work) work.end = end;
  }
}

export function endOf(work: Work): Promise<WorkEnd> {
  return work.end ? Promise.resolve(work.end) : new Promise((resolve) => (work.ended = resolve));
}
