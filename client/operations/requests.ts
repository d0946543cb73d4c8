import { isTruthy } from '../../interpreter/values';
import { act as carryOut } from '../requests/act';
import { type Intent, plainIntent, readIntent as read } from '../requests/intent';
import { type Scene, sceneOf } from '../requests/scene';
import type { ClientOperation } from './operation';

// The steps of `tenuto do`.

export const survey: ClientOperation = async (tenuto, { request }) => {
  const scene = await sceneOf(tenuto, process.env.TENUTO_RUN);
  return { ...scene, plain: plainIntent(request as string, scene) ?? '' };
};

export const readIntent: ClientOperation = ({ workspace }, { request, intent, scene, flow }) =>
  read(request as string, intent as unknown as Intent, scene as unknown as Scene, workspace, flow as string);

export const act: ClientOperation = async (tenuto, { action, unattended = false }) => ({
  follow: (await carryOut(tenuto, action as unknown as Intent, isTruthy(unattended)))?.id ?? '',
});
