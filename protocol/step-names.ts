// How a person names a step that ran, on the command line.

const MOST_LISTED = 20;

interface Named {
  id: string;
  node: string;
  name: string;
  capture?: string;
}

/** By its name, with or without its sign, or by its capture. */
export function isCalled({ name, capture }: Named, wanted: string): boolean {
  const names = [name, name.replace(/^[@$]/, ''), capture];
  return names.some((one) => one?.toLowerCase() === wanted.toLowerCase());
}

export function labelOf({ id, name, capture }: Named): string {
  return `${id} (${name}${capture ? `:${capture}` : ''})`;
}

/** Why `wanted`, which has `found` these among `all`, does not name exactly one step of the flow. */
export function namingProblem(wanted: string, found: Named[], all: Named[]): string | undefined {
  if (found.length === 0) return `no step that ran is called ${wanted}. These ran: ${listOf(all)}`;
  if (found.every(({ node }) => node === found[0]?.node)) return undefined;
  return `${wanted} could be step ${listOf(found)}. Give its id`;
}

/** Only the first pass of each. */
function listOf(steps: Named[]): string {
  const firsts = new Map<string, Named>();
  for (const step of steps) if (!firsts.has(step.node)) firsts.set(step.node, step);
  return [...firsts.values()].slice(0, MOST_LISTED).map(labelOf).join(', ');
}
