import { type FlowInfo, listFlows, WEIGHTS } from '../../project/flow-list';
import { defaultRunner } from '../../project/runners';
import { isOpen, type Question, type RunStatus } from '../../protocol/run';
import { cut } from '../../protocol/text';
import { availableRunners } from '../operations/team';
import type { Tenuto } from '../tenuto';

const MOST = { runs: 20, steps: 30, prompt: 1000 };

/** All that a sentence may be about. */
export interface Scene {
  /** From the lightest. */
  flows: Pick<FlowInfo, 'name' | 'description' | 'weight' | 'params'>[];
  names: string[];
  agents: string[];
  runner: string;
  /** This project's, newest first. */
  runs: SceneRun[];
}

export interface SceneRun {
  id: string;
  status: RunStatus;
  questions: Pick<Question, 'id' | 'kind' | 'prompt' | 'choices' | 'canRetry'>[];
  /** Of one that waits: its latest, to go back to. */
  steps: { id: string; name: string; capture?: string }[];
}

/** `own` is the run that asks. */
export async function sceneOf(tenuto: Tenuto, own: string | undefined): Promise<Scene> {
  const { workspace } = tenuto;
  const rankOf = ({ weight = 'medium' }: FlowInfo): number => WEIGHTS.indexOf(weight);
  const flows = listFlows(workspace.cwd, workspace.homePath)
    // A bundled flow with no weight is a stage of another.
    .filter(({ problem, origin, weight }) => !problem && (weight || origin !== 'bundled'))
    .sort((left, right) => rankOf(left) - rankOf(right))
    .map(({ name, description, weight, params }) => ({ name, description, weight, params }));
  const listed = await tenuto.list({ here: true, limit: 100 });
  const runs = listed
    .filter(({ id, flow, status }) => id !== own && (flow !== 'do' || isOpen(status)))
    .filter(({ questions }, index) => index < MOST.runs || questions.length > 0)
    .map(async ({ id, status, questions }): Promise<SceneRun> => {
      const steps = questions.length > 0 ? (await (await tenuto.find(id)).status()).steps : [];
      return {
        id,
        status,
        questions: questions.map(({ id: question, kind, prompt, choices, canRetry }) => ({
          id: question,
          kind,
          prompt: cut(prompt, MOST.prompt),
          choices,
          canRetry,
        })),
        steps: steps
          .filter((step) => step.status === 'passed' && step.name !== '@value')
          .slice(-MOST.steps)
          .map(({ id: step, name, capture }) => ({ id: step, name, capture })),
      };
    });
  return {
    flows,
    names: flows.map(({ name }) => name),
    agents: availableRunners(workspace),
    runner: defaultRunner(workspace),
    runs: await Promise.all(runs),
  };
}
