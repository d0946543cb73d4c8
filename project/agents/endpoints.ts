import { isMap } from 'yaml';
import { compile } from '../../dsl';
import { isName } from '../../dsl/syntax/names';
import { describeIssues } from '../../protocol/schemas';
import { UsageError } from '../errors';
import { compilerHost } from '../flows';
import { displayPath } from '../folders';
import { ANTHROPIC, priceWarning } from '../models';
import { whyUnavailable } from '../runners';
import { editSettings, projectSettingsFile } from '../settings/edit';
import { type Endpoint, endpointSchema } from '../settings/types';
import type { Workspace } from '../workspace';

export interface AddedEndpoint extends Endpoint {
  name: string;
  file: string;
  warnings: string[];
}

/** Registers an endpoint in the project's `config.yaml`, and leaves the rest of that file as it is. */
export function addEndpoint(
  workspace: Workspace,
  name: string,
  given: Endpoint,
  { force = false } = {},
): AddedEndpoint {
  // Reading the settings refuses a file that is broken already.
  const { cwd, project, variables, settings } = workspace;
  const { data: endpoint, error } = endpointSchema.safeParse(given);
  if (error) throw new UsageError(describeIssues(error));
  if (!isName(name)) throw new UsageError('the name of an endpoint has only letters, digits, `_` and `-`');
  if (!isFree(name, workspace)) throw new UsageError(`\`${name}\` already means something else in a flow`);

  const file = displayPath(projectSettingsFile(project), cwd);
  editSettings(project, file, (document) => {
    if (document.hasIn(['endpoints', name]) && !force)
      throw new UsageError(`${file} has an endpoint \`${name}\` already. --force replaces it`);
    const table = document.get('endpoints');
    if (isMap(table) && table.items.length === 0) table.flow = false;
    document.setIn(['endpoints', name], endpoint);
  });

  const warnings = [
    whyUnavailable(name, { variables, settings: workspace.settings }),
    endpoint.model
      ? priceWarning(endpoint.model, settings.prices, endpoint)
      : 'With no --model, each step must name one',
  ];
  return { name, file, ...endpoint, warnings: warnings.filter((warning) => warning !== undefined) };
}

/** The compiler alone knows every name that is taken. */
function isFree(name: string, workspace: Workspace): boolean {
  const host = { ...compilerHost(workspace), endpoints: [name] };
  const { compiled } = compile({ file: 'name.flow', text: `${name}:"task"` }, host);
  return name !== ANTHROPIC && compiled?.agents[name]?.origin === 'endpoint';
}
