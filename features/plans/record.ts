import type { Check } from '../../activities/git/check';
import type { Mode, Task, WorkPlan } from './definition';

/** Raise it only with a migration, and a sample of the old format in `test/formats/`. */
export const RECORD_FORMAT = 1;

/** What the runs of a plan have learned. It is kept in the repository, so it outlasts them and their database. */
export interface PlanRecord {
  format: number;
  /** As its latest run pinned it. */
  plan: WorkPlan;
  run: string;
  mode: Mode;
  /** One for each round of the integration review. Its prompt holds that round's findings. */
  rounds: Task[];
  /** How many of those earlier runs began. */
  earlierRounds: number;
  tasks: TaskRecord[];
  /** To the decisions that the plan deferred. */
  answers: { question: string; answer: string }[];
  notes: Note[];
  messages: Message[];
  items: Item[];
  /** The items that each `done` closed, oldest first. */
  closings: number[][];
  approvals: { phase: number; commit: string; at: string }[];
  review?: { commit: string; findings: string[]; title: string; description: string };
  /** What steps of the latest run got from changing this record, by their spools, so that none changes it twice. */
  receipts?: Record<string, { result?: unknown }>;
}

export interface TaskRecord {
  id: string;
  state: 'pending' | 'running' | 'blocked' | 'merged';
  /** Why it is blocked. */
  reason?: string;
  mergeCommit?: string;
  /** The fingerprint of the task that its worker finished. */
  workedOn?: string;
  summary?: string;
  /** A major one. */
  deviation?: string;
  /** What the next fix is for. */
  gaps: string[];
  /** In this run. */
  fixes: number;
  /** Other tasks' commands that it has broken. */
  alsoVerify: string[];
  checks?: { commit: string; results: Check[] };
  evidence?: Evidence;
  /** How many of the plan's messages it has been through. */
  heard: number;
  timeline: TaskEvent[];
}

/** It holds for this commit and this wording of the task, and no other. */
export interface Evidence {
  commit: string;
  fingerprint: string;
  passed: boolean;
  checks: Check[];
  criteria: { criterion: string; met: boolean; reason: string }[];
}

export interface TaskEvent {
  at: string;
  kind:
    | 'started'
    | 'committed'
    | 'verified'
    | 'evaluated'
    | 'gaps'
    | 'lapsed'
    | 'changed'
    | 'approved'
    | 'conflict'
    | 'merged'
    | 'blocked';
  text: string;
  /** The spool of the step that told of it, so that a second attempt adds nothing. */
  step: string;
}

export interface Note {
  task: string;
  kind: 'learning' | 'decision' | 'convention';
  text: string;
}

export interface Message {
  from: string;
  /** Absent for all that are running. */
  to?: string;
  text: string;
  at: string;
}

/** Something for the person to look at, which held nothing up. */
export interface Item {
  /** From 1. It never changes. */
  number: number;
  kind: 'review' | 'decision';
  task?: string;
  text: string;
  /** The file that a review is about, and a patch with the change that was left out. */
  file?: string;
  patch?: string;
  closed?: { as: Closing; note?: string; at: string };
}

export const CLOSINGS = ['done', 'ticket', 'drop'] as const;

export type Closing = (typeof CLOSINGS)[number];

export function definitionOf({ plan, rounds }: PlanRecord, id: string): Task | undefined {
  return [...plan.tasks, ...rounds].find((task) => task.id === id);
}

function blankTask(id: string): TaskRecord {
  return { id, state: 'pending', gaps: [], fixes: 0, alsoVerify: [], heard: 0, timeline: [] };
}

/** Adds one if the task has none yet. */
export function taskIn({ tasks }: Pick<PlanRecord, 'tasks'>, id: string): TaskRecord {
  const found = tasks.find((task) => task.id === id) ?? blankTask(id);
  if (!tasks.includes(found)) tasks.push(found);
  return found;
}

export function addItem({ items }: PlanRecord, item: Omit<Item, 'number'>): void {
  const isKnown = items.some(({ task, text }) => task === item.task && text === item.text);
  if (!isKnown) items.push({ number: items.length + 1, ...item });
}

/** For each task that cannot start, the blocked ones that it depends on, directly or not. */
export function heldUpBy({ plan, tasks }: Pick<PlanRecord, 'plan' | 'tasks'>): Map<string, string[]> {
  const held = new Map<string, string[]>();
  for (const { id: blocked } of tasks.filter(({ state }) => state === 'blocked')) {
    const reached = new Set([blocked]);
    for (const id of reached) {
      const dependants = plan.tasks.filter((task) => task.dependsOn.includes(id) && !reached.has(task.id));
      for (const { id: next } of dependants.filter(
        (task) => taskIn({ tasks }, task.id).state === 'pending',
      )) {
        reached.add(next);
        held.set(next, [...(held.get(next) ?? []), blocked]);
      }
    }
  }
  return held;
}
