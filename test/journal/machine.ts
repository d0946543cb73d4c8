import { compile, renderDiagnostic } from '../../dsl';
import type { CompiledFlow } from '../../dsl/compiled-flow';
import { matchNodes } from '../../dsl/match-nodes';
import { MockEffects } from '../../features/flow-tests/mock-effects';
import { parseSpec } from '../../features/flow-tests/spec';
import { type CommandRequest, interpret } from '../../interpreter';
import { hashOf, type JournalState } from '../../interpreter/journal/entry';
import { Journal } from '../../interpreter/journal/journal';
import { journaled } from '../../interpreter/journal/journaled';
import { resumedJournal } from '../../interpreter/journal/resumed';
import type { RewindOptions } from '../../interpreter/journal/rewind';
import { NO_USAGE } from '../../protocol/usage';
import { type Chunk, pack, unpack } from '../../record/chunks';
import { cancellable, cancellation } from '../../record/rebuild/cancellation';
import { promisesSettled } from '../../record/rebuild/settling';
import { type Part, type Placed, write } from './flows';

export interface Done {
  step: Placed;
  /** The step, its items and its pass. */
  key: string;
  id: string;
  passed: boolean;
}

interface Disturbance {
  /** Counted among the commands that this run does. */
  failAt?: number;
  cancelAt?: number;
  rollOverEvery?: number;
}

/** A folder, and the runs of a flow in it. A command's output tells who it is, and what files it came after. */
export class Machine {
  readonly files = new Map<number, string>();
  private last?: { plan: CompiledFlow; journal: JournalState };

  /** Resumes, if it has run before. */
  async run(flow: Part, disturbance: Disturbance = {}, options: RewindOptions = {}) {
    const { text, steps } = write(flow);
    const { compiled, diagnostics } = compile({ file: 'test.flow', text }, {});
    if (!compiled) throw new Error(diagnostics.map((one) => renderDiagnostic(one)).join('\n'));
    const resumed =
      this.last && resumedJournal(this.last.journal, options, matchNodes(this.last.plan.body, compiled.body));
    if (resumed && 'problem' in resumed) throw new Error(resumed.problem);

    const done: Done[] = [];
    let state = resumed?.journal;
    let chunks: Chunk[] = [];
    for (;;) {
      const { journal, ending } = await this.play(compiled, steps, state, done, disturbance);
      const ledger = { usage: NO_USAGE, budgetUsd: 1, secrets: [], asked: 0, closed: [] };
      const packed = pack({ ledger, journal }, chunks);
      [, ...chunks] = packed;
      state = unpack(packed).journal;
      this.last = { plan: compiled, journal: state };
      if (ending) return { ...ending, done };
    }
  }

  private async play(
    compiled: CompiledFlow,
    steps: Map<number, Placed>,
    state: JournalState | undefined,
    done: Done[],
    disturbance: Disturbance,
  ) {
    const { failAt, cancelAt, rollOverEvery = Infinity } = disturbance;
    const limit = done.length + rollOverEvery;
    let isOver = false;
    let interrupt!: (status?: string) => void;
    const interrupted = new Promise<string | undefined>((resolve) => (interrupt = resolve));
    const pause = async () => {
      await Promise.race([cancellation(), promisesSettled()]);
      if (isOver) await new Promise(() => undefined);
    };

    const command = async ({ execution, values }: CommandRequest) => {
      const { id, node } = execution;
      if (node.script === 'never') return cancellation();
      await pause();
      const pass = Number(/~(\d+)$/.exec(id)?.[1] ?? 1);
      if (node.script === 'again') return { passed: pass % 2 === 0, output: '' };
      if (done.length === cancelAt || done.length >= limit) {
        isOver = true;
        interrupt(done.length === cancelAt ? 'cancelled' : undefined);
        await pause();
      }
      const step = steps.get(node.at.line)!;
      const key = `${step.uid} ${id.replace(/(^|\/)\d+/g, '$1')}`;
      // A failure in a race would let the other side win.
      const passed = step.inRace || done.length !== failAt;
      done.push({ step, key, id, passed });
      if (step.writes) this.files.set(step.uid, step.text);
      const seen = step.after.filter(({ writes }) => writes).map(({ uid }) => this.files.get(uid));
      return { passed, output: `${key} ${step.text} ${hashOf([values, seen])}` };
    };

    const effects = Object.assign(new MockEffects(compiled, parseSpec({})), {
      command,
      cancellable,
    });
    const journal = new Journal(
      {
        beforeReplay: () => undefined,
        beforeWork: pause,
        tookOver: () => undefined,
        fingerprint: async () => JSON.stringify([...this.files].sort()),
      },
      state,
    );
    const flow = interpret(compiled, journaled(effects, journal), { params: {} });
    const status = await Promise.race([flow.ending.then((one) => one.status), interrupted]);
    isOver = true;
    await promisesSettled();
    return { journal: journal.state(), ending: status && { status, vars: flow.variables() } };
  }
}
