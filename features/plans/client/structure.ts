import { suggest } from '../../../project/suggestions';
import type { Task, WorkPlan } from '../definition';
import { pathMatcher, protectionOf } from '../protection';

// What is wrong with a plan wherever it runs.

export interface PlanProblem {
  severity: 'error' | 'warning';
  message: string;
  /** Absent for one that concerns them all. */
  phase?: number;
}

export function structuralProblems(plan: WorkPlan): PlanProblem[] {
  const byId = new Map(plan.tasks.map((task) => [task.id, task]));
  const errors = [...duplicates(plan), ...badReferences(plan, byId), ...cycles(byId)];
  const isProtected = protectionOf(plan);
  const warnings = plan.tasks.flatMap(({ id, phase, files, reason }) =>
    [
      ...files
        .filter(isProtected)
        .map((file) => `${id} expects to touch ${file}, which agents may not. It will become a review`),
      ...(reason === '' ? [`${id} has a model of its own, and no \`reason\` for it`] : []),
    ].map((message): PlanProblem => ({ severity: 'warning', phase, message })),
  );
  return [...errors, ...sharedFiles(plan, byId), ...warnings];
}

function duplicates({ tasks }: WorkPlan): PlanProblem[] {
  // Branches are files, and some disks ignore case.
  const seen = new Set<string>();
  return tasks
    .filter(({ id }) => seen.size === seen.add(id.toLowerCase()).size)
    .map(({ id, phase }) => ({ severity: 'error', phase, message: `two tasks have the id ${id}` }));
}

function badReferences({ tasks, decisions }: WorkPlan, byId: Map<string, Task>): PlanProblem[] {
  const unknown = (id: string): string => `\`${id}\`, which is no task${suggest(id, byId.keys())}`;
  const ofTasks = tasks.flatMap(({ id, phase, dependsOn }) =>
    dependsOn.flatMap((other) => {
      const needed = byId.get(other);
      if (needed && needed.phase <= phase) return [];
      return {
        phase,
        message: `${id} depends on ${needed ? `${other}, which is in a later phase` : unknown(other)}`,
      };
    }),
  );
  const ofDecisions = decisions.flatMap(({ affects }) =>
    affects.filter((id) => !byId.has(id)).map((id) => ({ message: `a decision affects ${unknown(id)}` })),
  );
  return [...ofTasks, ...ofDecisions].map((problem) => ({ severity: 'error', ...problem }));
}

function cycles(byId: Map<string, Task>): PlanProblem[] {
  const found: PlanProblem[] = [];
  const done = new Set<string>();
  const follow = (id: string, way: string[]): void => {
    const task = byId.get(id);
    if (!task || done.has(id)) return;
    if (way.includes(id)) {
      const ring = [...way.slice(way.indexOf(id)), id].join(' → ');
      return void found.push({
        severity: 'error',
        phase: task.phase,
        message: `these wait for each other: ${ring}`,
      });
    }
    for (const next of task.dependsOn) follow(next, [...way, id]);
    done.add(id);
  };
  for (const id of byId.keys()) follow(id, []);
  return found;
}

/** One warning for each task that shares files with an earlier one of its phase, which it may run beside. */
function sharedFiles({ tasks, parallel }: WorkPlan, byId: Map<string, Task>): PlanProblem[] {
  if (parallel === 1) return [];
  const touching = tasks
    .filter(({ files }) => files.length > 0)
    .map((task) => ({ ...task, needs: needsOf(task, byId), touches: pathMatcher(task.files) }));
  return touching.flatMap((task, index): PlanProblem[] => {
    const clashes = touching
      .slice(0, index)
      .filter((other) => other.phase === task.phase && !task.needs.has(other.id) && !other.needs.has(task.id))
      .map((other) => ({
        other,
        files: [...task.files.filter(other.touches), ...other.files.filter(task.touches)],
      }))
      .filter(({ files }) => files.length > 0);
    if (clashes.length === 0) return [];
    const others = clashes.map(({ other }) => other.id).join(', ');
    const files = [...new Set(clashes.flatMap((clash) => clash.files))].join(', ');
    return [
      {
        severity: 'warning',
        phase: task.phase,
        message: `${task.id} runs beside ${others}, and they share ${files}`,
      },
    ];
  });
}

function needsOf({ dependsOn }: Task, byId: Map<string, Task>): Set<string> {
  const needs = new Set(dependsOn);
  for (const id of needs) for (const next of byId.get(id)?.dependsOn ?? []) needs.add(next);
  return needs;
}
