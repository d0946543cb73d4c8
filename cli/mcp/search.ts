import { askerAt } from '../../features/search/lookups/askers';
import { type LookupName, LOOKUPS } from '../../features/search/lookups/definitions';
import { lookUpText } from '../../features/search/lookups/text';
import type { Toolbox } from './toolbox';

export function addSearchTools(tools: Toolbox): void {
  for (const name of Object.keys(LOOKUPS) as LookupName[]) {
    const { description, input } = LOOKUPS[name];
    tools.add(name, {
      description,
      input: input.shape,
      readOnly: true,
      call: (given, { workspace }) => lookUpText(name, input.parse(given), askerAt(workspace)),
    });
  }
}
