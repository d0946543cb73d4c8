import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Verdict } from '../../../protocol/permissions';
import { allowLine } from '../allow-line';
import { Verdicts } from '../verdicts';
import { appendEvent } from './events';
import {
  closedAddresses,
  isLoopback,
  localPorts,
  matchesHost,
  type NetworkRules,
  type Target,
} from './hosts';

const POLL_MS = 100;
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

  constructor(private readonly rules: NetworkRules) {
    this.verdicts = new Verdicts(rules.verdicts);
  }

  async check(target: Target): Promise<Decision> {
    const decision = await this.decide(target);
    const isNews = 'refusal' in decision && !matchesHost(this.rules.unwanted, target);
    if (isNews && this.refusals.size < MAX_HOSTS && !this.refusals.has(decision.refusal)) {
      this.refusals.add(decision.refusal);
      appendEvent(this.rules.log, { type: 'refused', reason: decision.refusal });
    }
    return decision;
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
      const verdict = matchesHost(rules.unwanted, target) ? 'no' : await this.verdictOn(host);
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

  private async verdictOn(host: string): Promise<Verdict | undefined> {
    const read = (): Verdict | undefined => this.verdicts.read({ kind: 'network', host });
    const wait = async (): Promise<void> => {
      appendEvent(this.rules.log, { type: 'asked', host });
      for (const deadline = Date.now() + this.rules.waitMs; !read() && Date.now() < deadline;)
        await sleep(POLL_MS);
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

function bare(host: string): string {
  return host.replace(/^\[|\]$/g, '');
}
