import { existsSync } from 'node:fs';
import { isMap } from 'yaml';
import { compile } from '../../dsl';
import { isName } from '../../dsl/syntax/names';
import { describeIssues } from '../../protocol/schemas';
import { UsageError } from '../errors';
import { compilerHost } from '../flows';
import { displayPath } from '../folders';
import { ANTHROPIC, priceWarning } from '../models';
import { whyUnavailable } from '../runners';
import { editSettings, projectSettingsFile, removeIn, replaceIn } from '../settings/edit';
import { settingsFiles } from '../settings/files';
import { hasVendorsKey } from '../settings/keys';
import { readLayer } from '../settings/read';
import { type Endpoint, endpointSchema } from '../settings/types';
import type { Workspace } from '../workspace';

export interface StoredEndpoint extends Endpoint {
  name: string;
  /** The settings file that has it. */
  file: string;
}

export interface AddedEndpoint extends StoredEndpoint {
  warnings: string[];
}

export function listEndpoints(workspace: Workspace): StoredEndpoint[] {
  const endpoints = Object.entries(workspace.settings.endpoints);
  const paths = pathsOf(workspace);
  return endpoints.map(([name, endpoint]) => ({
    name,
    file: displayPath(paths.get(name) ?? '', workspace.cwd),
    ...endpoint,
  }));
}

/** Registers an endpoint in the project's `config.yaml`, and leaves the rest of that file as it is. */
export function addEndpoint(
  workspace: Workspace,
  name: string,
  given: Endpoint,
  { force = false } = {},
): AddedEndpoint {
  const endpoint = checked(workspace, name, given);
  if (hasVendorsKey(name)) throw new UsageError('expected a name for the endpoint, not its key');
  if (!isName(name)) throw new UsageError('the name of an endpoint has only letters, digits, `_` and `-`');
  if (!isFree(name, workspace)) throw new UsageError(`\`${name}\` already means something else in a flow`);

  const path = projectSettingsFile(workspace.project);
  const file = displayPath(path, workspace.cwd);
  editSettings(path, file, (document) => {
    if (document.hasIn(['endpoints', name]) && !force)
      throw new UsageError(`${file} has an endpoint \`${name}\` already. --force replaces it`);
    const table = document.get('endpoints');
    if (isMap(table) && table.items.length === 0) table.flow = false;
    replaceIn(document, ['endpoints', name], endpoint);
  });
  return { name, file, ...endpoint, warnings: warningsOn(workspace, name, endpoint) };
}

/** Replaces an endpoint in the file that has it. */
export function changeEndpoint(workspace: Workspace, name: string, given: Endpoint): AddedEndpoint {
  const endpoint = checked(workspace, name, given);
  const { path, file } = locate(workspace, name);
  editSettings(path, file, (document) => replaceIn(document, ['endpoints', name], endpoint));
  return { name, file, ...endpoint, warnings: warningsOn(workspace, name, endpoint) };
}

export function removeEndpoint(workspace: Workspace, name: string): { name: string; file: string } {
  if (workspace.settings.runner === name)
    throw new UsageError(`\`${name}\` runs the built-in agents. Change the setting \`runner\` first`);
  const { path, file } = locate(workspace, name);
  editSettings(path, file, (document) => removeIn(document, ['endpoints'], name));
  return { name, file };
}

/** No message repeats what was given, since that may be a key. */
function checked({ variables, settings }: Workspace, name: string, given: Endpoint): Endpoint {
  const { data: endpoint, error } = endpointSchema.safeParse(given);
  if (error) throw new UsageError(describeIssues(error));
  const { keyVariable } = endpoint;
  if (!keyVariable || Object.hasOwn(variables, keyVariable)) return endpoint;
  if (keyVariable === settings.endpoints[name]?.keyVariable) return endpoint;
  // A server of one's own can have any word for a key.
  if (/[a-z]/.test(keyVariable) || Object.values(variables).includes(keyVariable))
    throw new UsageError(
      'keyVariable: expected the name of a variable, not the key itself. Write it in capitals, or set the variable first',
    );
  return endpoint;
}

function warningsOn({ variables, settings }: Workspace, name: string, endpoint: Endpoint): string[] {
  return [
    whyUnavailable(name, { variables, settings }),
    endpoint.model
      ? priceWarning(endpoint.model, settings.prices, endpoint)
      : 'With no model of its own, each step must name one',
  ].filter((warning) => warning !== undefined);
}

function locate(workspace: Workspace, name: string): { path: string; file: string } {
  const path = pathsOf(workspace).get(name);
  if (!path) throw new UsageError(`there is no endpoint \`${name}\``);
  return { path, file: displayPath(path, workspace.cwd) };
}

/** For each endpoint, the settings file whose entry counts. */
function pathsOf({ project, homePath }: Workspace): Map<string, string> {
  return new Map(
    settingsFiles(project, homePath)
      .filter(existsSync)
      .flatMap((path) => Object.keys(readLayer(path).endpoints ?? {}).map((name) => [name, path])),
  );
}

/** The compiler alone knows every name that is taken. */
function isFree(name: string, workspace: Workspace): boolean {
  const host = { ...compilerHost(workspace), endpoints: [name] };
  const { compiled } = compile({ file: 'name.flow', text: `${name}:"task"` }, host);
  return name !== ANTHROPIC && compiled?.agents[name]?.origin === 'endpoint';
}
