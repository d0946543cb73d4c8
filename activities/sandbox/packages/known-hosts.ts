import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../../../storage/digest';
import { isAt, type Target } from '../network/hosts';
import type { Upstream } from '../network/upstream';
import { askPackageManagers, once } from './ask';
import { referralsOf } from './referrals';
import type { Ecosystem, PackageRules, Registry } from './registry';

/** With a lockfile, these go straight to a registry's files. Their caches tell that they are at work. */
const CACHES: Record<Ecosystem, string[]> = {
  npm: ['npm/_logs'],
  python: ['uv', 'pip'],
  cargo: ['cargo/registry/index'],
  go: ['go/pkg/mod/cache/lock'],
  maven: ['maven', 'gradle/caches'],
};

/** Tells the hosts that packages come from. It does nothing until a command wants a host that no setting names. */
export class PackageHosts {
  private readonly reached: Target[] = [];
  private readonly redirects = new Set<string>();

  constructor(
    private readonly rules: PackageRules,
    private readonly upstream: Upstream,
  ) {}

  noteReached(target: Target): void {
    if (!this.reached.some(({ host, port }) => host === target.host && port === target.port))
      this.reached.push(target);
  }

  /** A private registry has sent the command there. */
  noteRedirect({ origin }: URL): void {
    this.redirects.add(origin);
  }

  /** Whether a package manager reports it as a registry, or a registry that is in use sends its clients there. */
  async includes(target: Target): Promise<boolean> {
    const isAmong = (urls: string[]): boolean => urls.some((url) => isAt(url, target));
    if (isAmong([...this.redirects])) return true;
    const answers = askPackageManagers(this.rules);
    if (await some(answers, (registries) => isAmong(registries.map(({ url }) => url)))) return true;
    const inUse = [...this.rules.registries, ...(await Promise.all(answers)).flat()].filter((one) =>
      this.isInUse(one),
    );
    const referrals = inUse.map((registry) =>
      once(this.rules, digest(registry.ecosystem + registry.url, 16), () =>
        referralsOf(registry, this.upstream),
      ),
    );
    return some(referrals, isAmong);
  }

  private isInUse({ ecosystem, url }: Registry): boolean {
    return (
      this.reached.some((target) => isAt(url, target)) ||
      CACHES[ecosystem].some((name) => existsSync(join(this.rules.cache, name)))
    );
  }
}

/** It does not wait for the others once one fits. */
function some<T>(pending: Promise<T>[], fits: (value: T) => boolean): Promise<boolean> {
  return new Promise((resolve) => {
    void Promise.all(pending.map(async (one) => fits(await one) && resolve(true))).then(() => resolve(false));
  });
}
