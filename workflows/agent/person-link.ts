import { isProgram } from '../../dsl/programs';
import type { PartContext } from '../../protocol/step';
import type { AgentInput } from '../../record/agent';
import { obey } from '../../record/agent-steering';
import { activity } from '../activity';
import { onSignal } from '../ordering';
import { ordersSignal } from './signals';

/** What a person wants of an agent just now, as its run passes that on. */
export class PersonLink {
  /** The turn that is under way, until it has been asked to end early. */
  private turn?: PartContext;

  constructor(private readonly agent: AgentInput) {
    onSignal(ordersSignal, (orders) => {
      obey(agent.state, orders);
      this.interruptIfWanted()?.catch(() => undefined);
    });
  }

  /** A person talks to Tenuto's own agent. */
  get isChat(): boolean {
    return this.agent.state.terminal !== undefined && !isProgram(this.agent.persona.runner);
  }

  /** The terminal in which a person waits for the program's own interface. */
  get waitingTerminal(): string | undefined {
    const { terminal, servedTerminal } = this.agent.state;
    return this.isChat || terminal === servedTerminal ? undefined : terminal;
  }

  /** It may start no request and no tool call. In a chat it answers, even if the run is paused. */
  get isHeld(): boolean {
    const { isPaused, terminal, inbox, chat } = this.agent.state;
    if (this.isChat) return !inbox && chat !== 'answering';
    return terminal ? !this.waitingTerminal : isPaused === true;
  }

  /** A turn of the last Temporal run is taken up in any case, since its program may be running. It is stopped first. */
  async during<T>(turn: PartContext, take: () => Promise<T>): Promise<T> {
    this.turn = turn;
    try {
      const interrupting = this.interruptIfWanted();
      if (interrupting) await interrupting;
      return await take();
    } finally {
      this.turn = undefined;
    }
  }

  private interruptIfWanted(): Promise<void> | undefined {
    const { turn } = this;
    if (!turn || this.agent.state.turnTerminal) return undefined;
    if (!(this.isHeld || this.waitingTerminal || this.agent.state.inbox)) return undefined;
    this.turn = undefined;
    return activity('interruptTurn', { context: turn }, 'end the turn early');
  }
}
