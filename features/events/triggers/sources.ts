import type { EventFilter } from '../../../dsl/triggers/trigger';
import { readEnvironment, type Variables, variablesOf } from '../../../project/variables';
import type { Home } from '../../../storage/home';
import { file } from '../file/source';
import { github } from '../github/source';
import { push } from '../push';
import type { Source, SourceSite } from '../source';
import { webhook } from '../webhook';
import type { Definition } from './definition';

const SOURCES = { file, push, webhook, github } satisfies {
  [Filter in EventFilter as Filter['source']]: Source<Filter, unknown>;
};

export function sourceFor(on: EventFilter): Source<EventFilter, unknown> {
  return SOURCES[on.source];
}

/** Those of whoever added the trigger. */
export function savedVariables(home: Home, { input }: Definition): Variables {
  const saved = home.environments.load(input.setting.environment);
  if (!saved) throw new Error('its saved variables have gone missing. Add it again');
  return saved.shell;
}

export function siteOf(home: Home, definition: Definition, signal: AbortSignal): SourceSite<EventFilter> {
  const { input, since } = definition;
  const { project, cwd } = input.setting;
  const variables = variablesOf(readEnvironment(project, cwd, savedVariables(home, definition)));
  return { on: input.plan.trigger.on, home, project, cwd, variables, since, signal };
}
