import { brief } from './brief';
import { closePlan } from './close';
import { landTask, mergeTask } from './landing';
import { approvePhase, endPhase, nextPhase, openPlan, settleDecision } from './phases';
import { beginPlan, checkPlan, readAnswers, savePlan, startPlan } from './prepare';
import { nextReview, recordReview, reviewPlan } from './review';
import { acceptTask, admitTask, blockTask, startTask } from './tasks';
import { commit, judge, verify } from './work';

export const PLAN_OPERATIONS = {
  // In the worktree of a task
  brief,
  commit,
  verify,
  judge,
  'start-task': startTask,
  'accept-task': acceptTask,
  'merge-task': mergeTask,
  'land-task': landTask,
  'review-plan': reviewPlan,
  'record-review': recordReview,
  // Around the tasks
  'open-plan': openPlan,
  'next-phase': nextPhase,
  'settle-decision': settleDecision,
  'admit-task': admitTask,
  'block-task': blockTask,
  'end-phase': endPhase,
  'approve-phase': approvePhase,
  'next-review': nextReview,
  'close-plan': closePlan,
  // Writing a plan
  'begin-plan': beginPlan,
  'check-plan': checkPlan,
  'read-answers': readAnswers,
  'save-plan': savePlan,
  'start-plan': startPlan,
};
