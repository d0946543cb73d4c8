import { EFFORTS } from '../../../dsl/compiled-flow';
import type { Role } from '../definition';

const DEFAULTS = {
  architect: { model: 'opus', effort: 'high' },
  builder: { model: 'sonnet', effort: 'high' },
  reviewer: { model: 'sonnet', effort: 'medium' },
  integrator: { model: 'opus', effort: 'high' },
  evaluator: { model: 'opus', effort: 'high' },
} satisfies Record<string, Role>;

/** From the lowest. */
const MODEL_FAMILIES = ['haiku', 'sonnet', 'opus'];

export type Roles = Record<keyof typeof DEFAULTS, Role> & Partial<Record<string, Role>>;

/** A later table changes only the fields that it names. */
export function rolesFrom(...tables: Record<string, Role>[]): Roles {
  const roles = new Map<string, Role>(Object.entries(DEFAULTS));
  for (const [name, role] of tables.flatMap((table) => Object.entries(table)))
    roles.set(name, { ...roles.get(name), ...role });
  return Object.fromEntries(roles) as Roles;
}

/** The role `fixer` takes over only where it is known not to be a step down. */
export function fixerFor(worker: Role, fixer: Role | undefined): Role {
  const rankOf = ({ model }: Role): number => MODEL_FAMILIES.findIndex((family) => model?.includes(family));
  const chosen = { ...worker, ...fixer };
  const isNoLower =
    chosen.model === worker.model || (rankOf(worker) >= 0 && rankOf(chosen) >= rankOf(worker));
  const effort = EFFORTS.findLast((one) => one === worker.effort || one === chosen.effort);
  return isNoLower && chosen.agent === worker.agent ? { ...chosen, effort } : worker;
}
