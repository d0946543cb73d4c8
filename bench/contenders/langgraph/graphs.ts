import { ChatAnthropic } from '@langchain/anthropic';
import { tool } from '@langchain/core/tools';
import { Annotation, interrupt, MessagesAnnotation, Send, START, StateGraph } from '@langchain/langgraph';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { type Job, MODEL, PROMPT } from '../../job';
import { shell, TOOLS } from '../tools';

const State = Annotation.Root({
  outputs: Annotation<string[]>({ reducer: (all, more) => all.concat(more), default: () => [] }),
});

type Update = typeof State.Update;
export type Graph = StateGraph<typeof State, typeof State.State, Update, string>;

export function graphOf(job: Job, cwd: string): Graph {
  const graph: Graph = new StateGraph(State);
  const run = async (command: string): Promise<Update> => ({ outputs: [await shell(command, cwd)] });
  switch (job.kind) {
    case 'sequence':
      return inStages(
        graph,
        job.commands.map((command) => [() => run(command)]),
      );
    case 'items':
      return graph
        .addNode('item', (state) => run(`echo ${state.outputs[0]}`))
        .addConditionalEdges(START, () =>
          Array.from({ length: job.count }, (_, index) => new Send('item', { outputs: [`${index + 1}`] })),
        );
    case 'agents': {
      const agent = agentIn(cwd);
      return inStages(
        graph,
        job.stages.map((length) => Array.from({ length }, () => agent)),
      );
    }
    case 'approval':
      return inStages(graph, [
        [() => Promise.resolve({ outputs: [interrupt<string, string>('Go on?')] })],
        [() => run(job.command)],
      ]);
  }
}

function inStages(graph: Graph, stages: (() => Promise<Update>)[][]): Graph {
  let before: string[] = [];
  for (const [stage, nodes] of stages.entries()) {
    const named = nodes.map((node, index): [string, typeof node] => [`s${stage}-${index}`, node]);
    for (const [name, node] of named) graph.addNode(name, node).addEdge(stage === 0 ? START : before, name);
    before = named.map(([name]) => name);
  }
  return graph;
}

/** A subgraph, so that each turn is checkpointed. */
function agentIn(cwd: string): () => Promise<Update> {
  const tools = Object.entries(TOOLS).map(([name, one]) =>
    tool((input) => one.run(input, cwd), { name, description: one.description, schema: one.schema }),
  );
  const model = new ChatAnthropic({ model: MODEL, streaming: true }).bindTools(tools);
  const agent = new StateGraph(MessagesAnnotation)
    .addNode('model', async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
    .addNode('tools', new ToolNode(tools))
    .addEdge(START, 'model')
    .addConditionalEdges('model', toolsCondition)
    .addEdge('tools', 'model')
    .compile();
  return async () => {
    const { messages } = await agent.invoke({ messages: [{ role: 'user', content: PROMPT }] });
    return { outputs: [messages.at(-1)?.text ?? ''] };
  };
}
