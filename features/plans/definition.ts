import { z } from 'zod';
import { roleSchema } from '../../project/settings/types';

export const MODES = ['phase', 'deviation', 'autonomous'] as const;

export type Mode = (typeof MODES)[number];

const texts = z.array(z.string());

/** What `using=` takes, and what the agent is told about its role. */
export type Role = z.infer<typeof roleSchema>;

const taskSchema = z.object({
  id: z.string(),
  title: z.string(),
  prompt: z.string(),
  /** Counted from 1. */
  phase: z.number(),
  dependsOn: texts,
  role: z.string(),
  worker: roleSchema,
  fixer: roleSchema,
  /** Why it has a model of its own. Empty if it has one and does not say. */
  reason: z.string().optional(),
  criteria: texts,
  verify: texts,
  files: texts,
  /** Changes with what the task asks for. */
  fingerprint: z.string(),
});

export type Task = z.infer<typeof taskSchema>;

/** The first option is the one that is recommended. With no answer, it is deferred. */
export const decisionSchema = z.object({
  question: z.string(),
  options: texts,
  /** Task ids. With none, it affects all. */
  affects: texts,
  answer: z.string().optional(),
});

export type Decision = z.infer<typeof decisionSchema>;

/** A development plan with its prompts read and its roles assigned, as a run pins it. */
export const workPlanSchema = z.object({
  name: z.string(),
  goal: z.string(),
  /** Where its branch starts. */
  base: z.object({ branch: z.string().optional(), commit: z.string() }),
  /** Their names. */
  phases: texts,
  tasks: z.array(taskSchema),
  decisions: z.array(decisionSchema),
  roles: z.object({ reviewer: roleSchema, integrator: roleSchema, evaluator: roleSchema }),
  parallel: z.number(),
  maxFixes: z.number(),
  cooldownMs: z.number(),
  budgetUsd: z.number().optional(),
  setup: z.string().optional(),
  /** For every task, beside its own. */
  verify: texts,
  /** Of each of those commands. */
  timeoutMs: z.number(),
  protected: texts,
  push: z.boolean(),
  merge: z.boolean(),
});

export type WorkPlan = z.infer<typeof workPlanSchema>;
