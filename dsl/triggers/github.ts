import { fixed } from '../analysis/readers';
import type { TriggerSite } from './site';
import type { GitHubFilter } from './trigger';

const event = fixed('an event such as "issues.labeled"', (text) => text.trim() || undefined);
const labelName = fixed('the name of a label', (text) => text.trim() || undefined);

export function github(site: TriggerSite): GitHubFilter | undefined {
  const { github: name, label } = site.read({ github: event, label: labelName });
  return name === undefined ? undefined : { source: 'github', event: name, label };
}
