import { z } from 'zod';
import { clientOperation } from '../operation';
import { actOnce } from './act';
import { beginDraft, checkDraft, saveDraft } from './drafts';
import { intentSchema, plainIntent, readIntent } from './intent';
import { projectStateOf, projectStateSchema } from './project-state';
import { flagSchema, scheduleFlow, startFlow } from './start';

export const SENTENCE_OPERATIONS = {
  // The steps of `tenuto do`
  survey: clientOperation({ request: z.string() }, async (client, { request }) => {
    const state = await projectStateOf(client, process.env.TENUTO_RUN);
    return { ...state, plain: plainIntent(request, state) ?? '' };
  }),
  'read-intent': clientOperation(
    { request: z.string(), intent: intentSchema, scene: projectStateSchema, flow: z.string() },
    ({ workspace }, { request, intent, scene, flow }) => readIntent(request, intent, scene, workspace, flow),
  ),
  act: clientOperation(
    { action: intentSchema, unattended: flagSchema },
    async (client, { action, unattended }) => ({
      follow: (await actOnce(client, action, unattended))?.id ?? '',
    }),
  ),
  // The steps of `tenuto create`
  'begin-draft': beginDraft,
  'check-draft': checkDraft,
  'save-draft': saveDraft,
  'schedule-flow': scheduleFlow,
  'start-flow': startFlow,
};
