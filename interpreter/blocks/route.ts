import type { Route } from '../../dsl/compiled-flow';
import { askModel } from '../conditions';
import type { Frame } from '../frame';
import { describeReports, failed, type Outcome } from '../outcome';
import { failingOnBadValue } from '../steps/step';
import { asText } from '../values';
import { isElse, modelConditions, runArm, undecidable } from './choice';

export function runRoute(route: Route, frame: Frame, previous: Outcome): Promise<Outcome> {
  return failingOnBadValue('route', async () => {
    const text = route.about
      ? asText(await frame.scope.evaluate(route.about))
      : describeReports(previous.reports);
    const conditions = modelConditions(route.arms);
    const fitting = await askModel(route, frame, conditions, { text, exclusive: true }).catch((error) => {
      throw undecidable('route', error);
    });
    const arm =
      route.arms.find((candidate) => modelConditions([candidate]).some((one) => fitting.has(one))) ??
      route.arms.find(isElse);
    if (arm) return runArm(arm, frame, previous);
    const offered = conditions.map(({ key }) => JSON.stringify(key)).join(', ');
    return failed('route', `no arm fits (${offered}), and there is no (else)`);
  });
}
