import type { Variables } from '../../../project/variables';

/** A command's variables, with those that send it to the proxy for everything but `localhost`. */
export function withProxy(variables: Variables, port: number): Variables {
  const url = `http://127.0.0.1:${port}`;
  const lower = {
    http_proxy: url,
    https_proxy: url,
    all_proxy: url,
    no_proxy: 'localhost,127.0.0.1,::1,0.0.0.0',
  };
  const upper = Object.entries(lower).map(([name, value]): [string, string] => [name.toUpperCase(), value]);
  // The JVM reads none of those, and Maven heeds the JVM only when told to.
  const java = [
    ...['http', 'https'].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`),
    '-Daether.connector.http.useSystemProperties=true -Daether.transport.apache.useSystemProperties=true',
  ];
  return {
    ...variables,
    ...lower,
    ...Object.fromEntries(upper),
    NODE_USE_ENV_PROXY: '1',
    JAVA_TOOL_OPTIONS: [variables.JAVA_TOOL_OPTIONS ?? [], java].flat().join(' '),
  };
}
