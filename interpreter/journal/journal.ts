import type { AgentRequest, Effects, Execution, FlowEvent } from '../effects';
import { Earlier } from './earlier';
import { type EffectName, type Entry, hashOf, JOURNAL_VERSION, type JournalState } from './entry';

export interface JournalHooks {
  /** Awaited before a result is replayed, so that a long replay can pause. */
  beforeReplay(): Promise<void> | undefined;
  /** Awaited before real work. It must wait until all that can be replayed has been, or a race's loser would start. */
  beforeWork(): Promise<void>;
  /** An execution has taken over an earlier run's entry, finished or not. */
  tookOver(execution: Execution, entry: Entry): void;
}

interface Identity {
  /** What makes it the same work. */
  inputs: unknown;
  /** The executions that it passes judgement on. If one was done again, so is the judging. */
  about?: string[];
  /** It deals with what is in its worktree, so it is done again if any work there was. */
  isAboutFiles?: boolean;
}

/**
 * The result of every effect. Give the interpreter these effects, and it skips what the journal holds. That
 * is how a run continues as new, and how it is resumed. Recovery from a crash is Temporal's replay, not this.
 */
export class Journal {
  private readonly entries: Map<string, Entry>;
  private readonly earlier: Earlier;
  private readonly available: Map<string, boolean>;
  /** The entries inside each race that is still undecided. */
  private readonly racing = new Map<string, Entry[]>();
  /** The branches of the worktrees in which this run has done work of its own. */
  private readonly touched = new Set<string>();

  constructor(
    private readonly hooks: JournalHooks,
    state: JournalState = { version: JOURNAL_VERSION, entries: [], earlier: [], available: {} },
  ) {
    this.entries = new Map(state.entries.map((entry) => [keyOf(entry.id, entry.effect), entry]));
    this.earlier = new Earlier(state.earlier);
    this.available = new Map(Object.entries(state.available));
  }

  state(): JournalState {
    const available = Object.fromEntries(this.available);
    return {
      version: JOURNAL_VERSION,
      entries: [...this.entries.values()],
      earlier: this.earlier.rest(),
      available,
    };
  }

  around(real: Effects): Effects {
    return {
      agent: (request) =>
        this.through('agent', request.execution, { inputs: agentInputs(request) }, () => real.agent(request)),
      command: (request) => {
        const { execution, values, stdin, cwd } = request;
        const inputs = [execution.node.script, values, stdin, cwd];
        return this.through('command', execution, { inputs }, () => real.command(request));
      },
      mcp: (request) => {
        const { server, tool } = request.execution.node;
        return this.through('mcp', request.execution, { inputs: [server, tool, request.arguments] }, () =>
          real.mcp(request),
        );
      },
      operation: (request) => {
        const { execution, ...inputs } = request;
        const identity = { inputs: [execution.node.operation, inputs], isAboutFiles: true };
        return this.through('operation', execution, identity, () => real.operation(request));
      },
      ask: (request) => {
        const { execution, kind, prompt, context, choices, fields, about } = request;
        const inputs = [execution.node.name, prompt, choices, fields, kind === 'approval' && context];
        return this.through('ask', execution, { inputs, about }, () => real.ask(request));
      },
      decide: (request) => {
        const { execution, about, ...inputs } = request;
        return this.through('decide', execution, { inputs, about }, () => real.decide(request));
      },
      notify: async (execution, message) => {
        await this.through('notify', execution, { inputs: message }, () =>
          real.notify(execution, message).then(() => null),
        );
      },
      sleep: async (execution, ms) => {
        await this.through('sleep', execution, { inputs: ms }, () =>
          real.sleep(execution, ms).then(() => null),
        );
      },
      available: async (runner = '') => {
        const found = this.available.get(runner) ?? (await real.available(runner || undefined));
        if (!this.available.has(runner)) this.available.set(runner, found);
        return this.available.get(runner) === true;
      },
      openWorktree: (request) => {
        const { execution, ...inputs } = request;
        return this.through('worktree', execution, { inputs }, () => real.openWorktree(request));
      },
      mergeWorktree: (execution) =>
        this.through('merge', execution, { inputs: execution.checkout, isAboutFiles: true }, () =>
          real.mergeWorktree(execution),
        ),
      takeTurn: async (execution, wait) => {
        await this.through('turn', execution, { inputs: null }, () =>
          real.takeTurn(execution, wait).then(() => null),
        );
      },
      cancellable: (work) => real.cancellable(work),
      observe: (event) => {
        this.observe(event);
        real.observe(event);
      },
    };
  }

  private async through<T extends NonNullable<Entry['result']> | null>(
    effect: EffectName,
    execution: Execution,
    identity: Identity,
    work: () => Promise<T>,
  ): Promise<T> {
    const entry = this.entries.get(keyOf(execution.id, effect)) ?? this.open(effect, execution, identity);
    for (const [fork, entries] of this.racing)
      if (`${entry.order.join()},`.startsWith(fork)) entries.push(entry);
    if (execution.checkout && !entry.kept && effect !== 'turn') this.touched.add(execution.checkout.branch);
    if (entry.result !== undefined) {
      await this.hooks.beforeReplay();
      return entry.result as T;
    }
    await this.hooks.beforeWork();
    const result = await work();
    if (!entry.lost) entry.result = result;
    // These are no steps, so no event tells of their failure.
    if (result && ['decide', 'worktree', 'merge'].includes(effect) && 'error' in result) entry.failed = true;
    return result;
  }

  private open(
    effect: EffectName,
    execution: Execution,
    { inputs, about = [], isAboutFiles }: Identity,
  ): Entry {
    const { id, node, order, checkout } = execution;
    const name = 'name' in node ? node.name : node.kind;
    const entry: Entry = {
      id,
      effect,
      node: node.id,
      name,
      capture: node.capture,
      order,
      hash: hashOf([effect, inputs]),
    };
    this.entries.set(keyOf(id, effect), entry);
    const found = this.earlier.claim(entry);
    if (!found || about.some((judged) => this.entriesOf(judged).some(({ kept }) => !kept))) return entry;
    // A turn ends with its run.
    if (effect === 'turn' || (isAboutFiles && checkout && this.touched.has(checkout.branch))) return entry;
    this.hooks.tookOver(execution, found);
    return found.result === undefined ? entry : Object.assign(entry, { result: found.result, kept: true });
  }

  private observe(event: FlowEvent): void {
    if (event.type === 'step-ended' && (event.status === 'failed' || event.status === 'rejected')) {
      for (const entry of this.entriesOf(event.execution.id)) entry.failed = true;
    }
    if (event.type !== 'race-started' && event.type !== 'race-over') return;
    const { order } = event.execution;
    const fork = `${order.join()},`;
    if (event.type === 'race-started') return void this.racing.set(fork, []);
    // With nothing of the losers to replay, the same branch wins again.
    for (const entry of this.racing.get(fork) ?? []) {
      const lost = event.winner !== undefined && entry.order[order.length] !== event.winner;
      if (lost) Object.assign(entry, { lost, result: undefined });
    }
    this.racing.delete(fork);
  }

  private entriesOf(id: string): Entry[] {
    return (['agent', 'command', 'mcp', 'operation', 'ask', 'decide'] as const).flatMap(
      (effect) => this.entries.get(keyOf(id, effect)) ?? [],
    );
  }
}

/** A checkpoint can ask, then decide or notify, all in one execution. */
function keyOf(id: string, effect: EffectName): string {
  return `${id} ${effect}`;
}

/** A new timeout, budget or number of retries does not make it other work. */
function agentInputs({ step, agent, instructions, prompt }: AgentRequest): unknown {
  const { model, effort, tools = agent.tools, env, output, verdict, mayBeEmpty } = step;
  return [
    agent.base,
    agent.runner,
    instructions,
    prompt,
    model,
    effort,
    tools,
    env,
    output,
    verdict,
    mayBeEmpty,
  ];
}
