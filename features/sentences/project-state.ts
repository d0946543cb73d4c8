import { z } from 'zod';
import type { EngineClient } from '../../client/engine-client';
import { type FlowInfo, listFlows, WEIGHTS } from '../../project/flow-list';
import { defaultRunner } from '../../project/runners';
import { availableRunners } from '../../project/team';
import { RUN_STATUSES } from '../../protocol/run';
import { cut } from '../../protocol/text';

const MOST = { runs: 20, steps: 30, prompt: 1000 };

const optionalText = z.string().optional();

const listedRunSchema = z.object({
  id: z.string(),
  status: z.enum(RUN_STATUSES),
  questions: z.array(
    z.object({
      id: z.string(),
      kind: z.string(),
      prompt: z.string(),
      choices: z.array(z.string()).optional(),
      canRetry: z.boolean().optional(),
    }),
  ),
  /** Of one that waits: its latest, to go back to. */
  steps: z.array(z.object({ id: z.string(), name: z.string(), capture: optionalText })),
});

export type ListedRun = z.infer<typeof listedRunSchema>;

const paramSchema = z.object({
  name: z.string(),
  description: optionalText,
  default: optionalText,
  secret: z.boolean().optional(),
});

/** All that a sentence may be about. */
export const projectStateSchema = z.object({
  /** From the lightest. */
  flows: z.array(
    z.object({
      name: z.string(),
      description: z.string(),
      weight: optionalText,
      params: z.array(paramSchema),
    }),
  ),
  names: z.array(z.string()),
  agents: z.array(z.string()),
  runner: z.string(),
  /** This project's, newest first. */
  runs: z.array(listedRunSchema),
});

export type ProjectState = z.infer<typeof projectStateSchema>;

/** `own` is the run that asks. */
export async function projectStateOf(client: EngineClient, own: string | undefined): Promise<ProjectState> {
  const { workspace } = client;
  const rankOf = ({ weight = 'medium' }: FlowInfo): number => WEIGHTS.indexOf(weight);
  const flows = listFlows(workspace)
    // A bundled flow with no weight is a stage of another.
    .filter(({ problem, origin, weight }) => !problem && (weight || origin !== 'bundled'))
    .sort((left, right) => rankOf(left) - rankOf(right))
    .map(({ name, description, weight, params }) => ({ name, description, weight, params }));
  const listed = await client.list({ here: true, limit: 100, lasting: true });
  const runs = listed
    .filter(({ id }) => id !== own)
    .filter(({ questions }, index) => index < MOST.runs || questions.length > 0)
    .map(async ({ id, status, questions }): Promise<ListedRun> => {
      const steps = questions.length > 0 ? (await (await client.find(id)).status()).steps : [];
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
