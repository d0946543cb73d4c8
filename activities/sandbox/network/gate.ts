import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import { join } from 'node:path';
import type { Verdict } from '../../../protocol/permissions';
import { digest } from '../../../storage/digest';
import { allowLine } from '../allow-line';
import { PackageHosts } from '../packages/known-hosts';
import type { Login } from '../packages/registry';
import { Verdicts } from '../verdicts';
import { appendEvent } from './events';
import {
  bare,
  closedAddresses,
  isLoopback,
  localPorts,
  matchesHost,
  type NetworkRules,
  type Target,
} from './hosts';
import { Upstream } from './upstream';

/** So that no command can bury a person in questions, or its own output in refusals. */
const MAX_HOSTS = 10;
const HOST_NAME = /^([a-z\d_.-]{1,253}|\[[\da-f:.]+\])$/;

/** The addresses that were checked, or why the connection is refused. */
export type Decision = { addresses: LookupAddress[] } | { refusal: string };

/** Decides on each connection of one command. */
export class Gate {
  /** Later connections to a host share the first one's wait, so a program that retries is not held up again. */
  private readonly waits = new Map<string, Promise<void>>();
  private readonly refusals = new Set<string>();
  private readonly verdicts: Verdicts;
  private closed?: Promise<(address: string) => boolean>;

  readonly upstream: Upstream;
  readonly packages: PackageHosts;

  constructor(
    private readonly rules: NetworkRules,
    logins: Login[] = [],
  ) {
    this.verdicts = new Verdicts(rules.verdicts);
    this.upstream = new Upstream(logins, rules.packages.authorities);
    this.packages = new PackageHosts(rules.packages, this.upstream);
  }

  async check(target: Target): Promise<Decision> {
    const decision = await this.decide(target);
    if (!('refusal' in decision)) this.packages.noteReached(target);
    else if (!matchesHost(this.rules.unwanted, target)) this.report(decision.refusal);
    return decision;
  }

  /** Notes a reason why the command may fail, and returns it. */
  report(reason: string): string {
    if (this.refusals.size < MAX_HOSTS && !this.refusals.has(reason)) {
      this.refusals.add(reason);
      appendEvent(this.rules.log, { type: 'refused', reason });
    }
    return reason;
  }

  private async decide(target: Target): Promise<Decision> {
    const { rules } = this;
    const { host, port } = target;
    const refused = (why: string): Decision => ({ refusal: `The sandbox does not let agents reach ${why}` });
    if (!HOST_NAME.test(host)) return refused('a host with such a name.');
    if (host === rules.own.host && !isLoopback(host)) return refused(`${host}, where Tenuto's server is.`);
    const isService = rules.services.some((one) => one.host === host && one.port === port);
    const isClosed = await (this.closed ??= this.loadClosed());

    // Even looking a name up would send it out, so the person comes first. An address that stays closed needs nobody.
    const isLocal = isLoopback(host) || (isIP(bare(host)) !== 0 && isClosed(bare(host)));
    if (!isLocal && !isService && !matchesHost(rules.hosts, target)) {
      const verdict = matchesHost(rules.unwanted, target) ? 'no' : await this.verdictOn(target);
      const line = allowLine('hosts', host);
      if (verdict === 'no') return refused(`${host}: that was refused for this run. ${line}`);
      if (!verdict) return refused(`${host}: nobody has allowed it yet. ${line}`);
    }

    const addresses = await addressesOf(host);
    if (!addresses.some(({ address }) => isClosed(address))) return { addresses };
    if (rules.own.ports.includes(port)) return refused(`${host}:${port}, which is Tenuto's own.`);
    const isHere = addresses.every(({ address }) =>
      isLoopback(isIP(address) === 6 ? `[${address}]` : address),
    );
    if (isService || (isHere && localPorts(rules).includes(port))) return { addresses };
    return refused(isHere ? `port ${port} of this machine. ${allowLine('ports', port)}` : `${host}.`);
  }

  private async verdictOn(target: Target): Promise<Verdict | undefined> {
    const { host } = target;
    const read = (): Verdict | undefined => this.verdicts.read({ kind: 'network', host });
    if (!read() && (await this.packages.includes(target))) return 'for this run';
    const wait = async (): Promise<void> => {
      appendEvent(this.rules.log, { type: 'asked', host });
      const mark = join(this.rules.step, `unanswered-${digest(host, 12)}`);
      await this.verdicts.waitFor({ kind: 'network', host }, this.rules.waitMs, mark);
    };
    if (!read() && !this.waits.has(host) && this.waits.size < MAX_HOSTS) this.waits.set(host, wait());
    await this.waits.get(host);
    return read();
  }

  private async loadClosed(): Promise<(address: string) => boolean> {
    const { host } = this.rules.own;
    return closedAddresses((host ? await addressesOf(host) : []).map(({ address }) => address));
  }
}

function addressesOf(host: string): Promise<LookupAddress[]> {
  return lookup(bare(host), { all: true }).catch(() => []);
}

/** A second look-up could give an address that was not checked. */
export function lookupOf(addresses: LookupAddress[]): LookupFunction {
  return (host, { all }, done) => {
    const [first] = addresses;
    if (!first) done(new Error(`${host} was not found`), []);
    else if (all) done(null, addresses);
    else done(null, first.address, first.family);
  };
}
