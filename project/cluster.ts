import { type ClientConnectConfig, loadClientConnectConfig } from '@temporalio/envconfig';
import type { Variables } from './variables';

export interface Cluster {
  address: string;
  namespace: string;
  connectionOptions: ClientConnectConfig['connectionOptions'];
}

export const DEFAULT_NAMESPACE = 'default';

/**
 * The cluster that `TEMPORAL_ADDRESS` or `TEMPORAL_PROFILE` names. A default profile alone is not enough:
 * someone who uses Temporal at work should not find their flows on that cluster.
 */
export function namedCluster(variables: Variables): Cluster | undefined {
  if (!variables.TEMPORAL_ADDRESS && !variables.TEMPORAL_PROFILE) return undefined;
  const { connectionOptions, namespace = DEFAULT_NAMESPACE } = loadClientConnectConfig({
    overrideEnvVars: variables,
  });
  const address = connectionOptions.address ?? 'localhost:7233';
  return { address, namespace, connectionOptions: { ...connectionOptions, address } };
}

export function localCluster(address: string): Cluster {
  return { address, namespace: DEFAULT_NAMESPACE, connectionOptions: { address } };
}
