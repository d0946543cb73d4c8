import type { AgentStep } from '../compiled-flow';
import type { Reporter } from '../diagnostics/reporter';
import { append } from '../lists';
import { showArgument } from '../show';
import type { Span } from '../source/source';
import { NO_AGENT, type Origin } from './inference';

/** An agent step, with what decides which conversations it can take part in. */
export interface Speaker {
  step: AgentStep;
  span: Span;
  /** Tells the flow that it stands in from those that call it, and that it calls. */
  flow: object;
  /** The id of the innermost worktree around it. */
  worktree?: string;
  /** Whether it has a `model` option of its own. */
  namesModel: boolean;
}

interface Use {
  speaker: Speaker;
  name: string;
  origin: Origin;
}

type Member = Origin | AgentStep;

/** Checks that the steps which `continue=` joins are one agent in one folder, and gives them all its settings. */
export class Conversations {
  /** The id of the innermost worktree around the place that the compiler has reached. */
  worktree?: string;
  private readonly speakers = new Map<AgentStep, Speaker>();
  private readonly uses: Use[] = [];
  /** Disjoint sets, so that many steps which share their origins still take linear time. */
  private readonly parents = new Map<Member, Member>();
  private readonly traced = new Map<string, Set<Origin>>();

  constructor(private readonly reporter: Reporter) {}

  add(speaker: Omit<Speaker, 'worktree'>, continued?: Omit<Use, 'speaker'>): void {
    const placed = { worktree: this.worktree, ...speaker };
    this.speakers.set(speaker.step, placed);
    if (continued) this.uses.push({ speaker: placed, ...continued });
  }

  inWorktree<T>(id: string, compile: () => T): T {
    const outer = this.worktree;
    this.worktree = id;
    const result = compile();
    this.worktree = outer;
    return result;
  }

  /** Call it last: in a loop, a step can continue one that stands after it. */
  apply(): void {
    for (const use of this.uses) this.trace(use);
    const groups = new Map<Member, Speaker[]>();
    for (const speaker of this.speakers.values()) append(groups, this.rootOf(speaker.step), speaker);
    for (const group of groups.values()) {
      const first = group.find(({ step }) => step.continues === undefined) ?? group[0];
      const name = group.find(({ step }) => step.continues !== undefined)?.step.continues;
      if (!first || name === undefined) continue;
      for (const speaker of group) this.align(speaker, first, speaker.step.continues ?? name);
    }
  }

  /** Joins a step to every step that may have captured the name. */
  private trace({ speaker, name, origin }: Use): void {
    const traced = this.traced.get(name) ?? new Set();
    this.traced.set(name, traced);
    const pending: [Member, Origin][] = [[speaker.step, origin]];
    for (const [from, next] of pending) {
      const isOwnCapture =
        next.kind === 'agent' &&
        next.step.capture === name &&
        this.speakers.get(next.step)?.flow === speaker.flow;
      if (!isOwnCapture && (next.kind !== 'either' || next === NO_AGENT)) {
        this.reporter.report(speaker.span, 'continues-no-agent', { name });
        continue;
      }
      this.join(from, next.kind === 'agent' ? next.step : next);
      if (next.kind !== 'either' || traced.has(next)) continue;
      traced.add(next);
      for (const part of next.origins) pending.push([next, part]);
    }
  }

  private align(speaker: Speaker, first: Speaker, name: string): void {
    const { step, span } = speaker;
    const usual = first.step;
    if (step.continues !== undefined) {
      step.tools ??= usual.tools;
      if (!speaker.namesModel) step.model = usual.model;
    }
    const site = { name, line: usual.at.line };
    if (step.agent !== usual.agent)
      return this.reporter.report(span, 'continues-other-agent', { ...site, agent: usual.name });
    if (speaker.worktree !== first.worktree) return this.reporter.report(span, 'continues-elsewhere', site);
    const differing = (['using', 'tools', 'model'] as const).find(
      (option) => JSON.stringify(step[option]) !== JSON.stringify(usual[option]),
    );
    const written = {
      using: usual.using && showArgument(usual.using),
      tools: usual.tools && `[${usual.tools.join(', ')}]`,
      model: usual.model,
    };
    if (differing)
      this.reporter.report(span, 'continues-otherwise', {
        ...site,
        option: differing,
        value: written[differing],
      });
  }

  private join(left: Member, right: Member): void {
    const [leftRoot, rightRoot] = [this.rootOf(left), this.rootOf(right)];
    if (leftRoot !== rightRoot) this.parents.set(leftRoot, rightRoot);
  }

  private rootOf(member: Member): Member {
    const way: Member[] = [];
    for (let parent; (parent = this.parents.get(member)); member = parent) way.push(member);
    for (const passed of way) this.parents.set(passed, member);
    return member;
  }
}
