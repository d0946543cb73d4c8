import { namedCluster } from '../../../project/cluster';
import type { Spool } from '../../../storage/spool';
import type { ActivityContext } from '../../context';
import type { PackageRules } from '../packages/registry';
import { verdictsOf } from '../permissions';
import { isLoopback, type NetworkRules, targetOf } from './hosts';

/** What one job may reach, beside what the settings allow. */
export interface NetworkOpenings {
  /** The URLs of its model services. */
  services?: string[];
  /** Patterns of hosts that are refused with no question. */
  unwanted?: string[];
}

export function networkLog(spool: Spool): string {
  return spool.file('network.jsonl');
}

export function networkRules(
  activity: ActivityContext,
  spool: Spool,
  openings: NetworkOpenings,
  packages: PackageRules,
): NetworkRules {
  const { allow, hostWaitSeconds } = activity.settings;
  return {
    hosts: allow.hosts,
    ports: allow.ports,
    services: [...(openings.services ?? []), ...packages.registries.map(({ url }) => url)]
      .filter((url) => URL.canParse(url))
      .map(targetOf),
    hold: openings.services && {
      services: openings.services.filter((url) => URL.canParse(url)).map(targetOf),
      folder: spool.path,
    },
    packages,
    unwanted: openings.unwanted ?? [],
    own: ownServers(activity),
    verdicts: verdictsOf(activity).folder,
    waitMs: hostWaitSeconds * 1000,
    step: activity.step.path,
    log: networkLog(spool),
  };
}

export function ownServers({ home, variables }: ActivityContext): NetworkRules['own'] {
  const local = home.server.state();
  const address = namedCluster(variables)?.address;
  const cluster = address ? targetOf(`http://${address}`) : undefined;
  const codec = targetOf(`http://${variables.TENUTO_CODEC_ADDRESS || '127.0.0.1:8234'}`);
  const ports = [
    local?.port,
    local?.uiPort,
    ...(local?.otherPorts ?? []),
    codec.port,
    cluster && isLoopback(cluster.host) && cluster.port,
  ];
  return { ports: ports.filter((port) => typeof port === 'number'), host: cluster?.host };
}
