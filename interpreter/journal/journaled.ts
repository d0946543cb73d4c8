import type { AgentRequest, Effects } from '../effects';
import type { Journal } from './journal';

/** The effects, with the journal in front. What each lists as `inputs` is what makes it the same work. */
export function journaled(real: Effects, journal: Journal): Effects {
  return {
    agent(request) {
      const work = { inputs: agentInputs(request), mayWrite: !request.agent.readOnly };
      return journal.through('agent', request.execution, work, () => real.agent(request));
    },
    command(request) {
      const { execution, values, stdin, cwd } = request;
      const work = { inputs: [execution.node.script, values, stdin, cwd], mayWrite: true, cwd };
      return journal.through('command', execution, work, () => real.command(request));
    },
    activity(request) {
      const { execution, input, identity = input, mayWrite, isAboutWorktree } = request;
      const work = { inputs: identity, mayWrite, isAboutWorktree };
      return journal.through(execution.node.kind, execution, work, () => real.activity(request));
    },
    ask(request) {
      const { execution, kind, prompt, context, choices, fields, about } = request;
      const inputs = [execution.node.name, prompt, choices, fields, kind === 'approval' && context];
      return journal.through('ask', execution, { inputs, about }, () => real.ask(request));
    },
    decide(request) {
      const { execution, about, ...inputs } = request;
      return journal.through('decide', execution, { inputs, about }, () => real.decide(request));
    },
    async notify(execution, message) {
      await journal.through('notify', execution, { inputs: message }, () =>
        real.notify(execution, message).then(() => null),
      );
    },
    async sleep(execution, ms) {
      await journal.through('sleep', execution, { inputs: ms }, () =>
        real.sleep(execution, ms).then(() => null),
      );
    },
    waitForEvent: (request) =>
      journal.through('event', request.execution, { inputs: request.event }, () =>
        real.waitForEvent(request),
      ),
    cleanUp(request, work) {
      journal.cleaningUp(request);
      return real.cleanUp(request, work);
    },
    available: (runner) => journal.available(runner ?? '', () => real.available(runner)),
    read: (request) => journal.read(request, () => real.read(request)),
    openWorktree(request) {
      const { execution, ...inputs } = request;
      return journal.through('worktree', execution, { inputs }, () => real.openWorktree(request));
    },
    commitWorktree(request) {
      const { execution } = request;
      const work = { inputs: execution.checkout, isAboutWorktree: true };
      return journal.through('commit', execution, work, () => real.commitWorktree(request));
    },
    mergeWorktree: (execution, rivals) =>
      journal.through('merge', execution, { inputs: execution.checkout, isAboutWorktree: true }, () =>
        real.mergeWorktree(execution, rivals),
      ),
    async enterSerial(execution, wait) {
      await journal.through('turn', execution, { inputs: null }, () =>
        real.enterSerial(execution, wait).then(() => null),
      );
    },
    itemsBegun: (each) => journal.itemsBegun(each),
    headStart: (race) => journal.headStart(race),
    cancellable: (work) => real.cancellable(work),
    hidingSecrets: (data) => real.hidingSecrets?.(data) ?? data,
    observe(event) {
      journal.observe(event);
      real.observe(event);
    },
  };
}

/** A new timeout, budget or number of retries does not make it other work. */
function agentInputs({ step, agent, instructions, identity: prompt, continues }: AgentRequest): unknown {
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
    ...(continues ? [continues.head ?? continues.recap] : []),
  ];
}
