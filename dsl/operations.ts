/** What `tenuto:name(…)` can name, with the arguments that each takes. `activities/operations/` does them. */
export const OPERATIONS = {
  // In the worktree of a plan's task
  brief: [],
  commit: ['report'],
  verify: [],
  judge: ['verdict'],
  'start-task': [],
  'accept-task': [],
  'merge-task': ['commit'],
  'land-task': [],
  'review-plan': [],
  'record-review': ['review'],
  // Around them
  'open-plan': ['plan', 'mode'],
  'next-phase': ['plan', 'after'],
  'settle-decision': ['plan', 'question', 'answer'],
  'admit-task': ['branch'],
  'block-task': ['branch'],
  'end-phase': ['plan', 'phase'],
  'approve-phase': ['plan', 'phase', 'commit'],
  'next-review': ['plan'],
  'close-plan': ['plan'],
  // Done by `client/operations/`
  'begin-plan': ['goal', 'name'],
  'check-plan': ['plan'],
  'read-answers': ['decisions', 'answers'],
  'save-plan': ['plan', 'name', 'decisions'],
  team: ['agents'],
  'begin-draft': ['edit'],
  'check-draft': ['draft', 'original'],
  'save-draft': ['draft', 'original'],
  'schedule-flow': ['flow', 'params'],
  'start-flow': ['flow', 'params', 'unattended'],
  survey: ['request'],
  'read-intent': ['request', 'intent', 'scene', 'flow'],
  act: ['action', 'unattended'],
  'start-plan': ['plan', 'mode'],
} satisfies Record<string, string[]>;

export type OperationName = keyof typeof OPERATIONS;
