import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readDeploymentSettings } from '../../project/settings/deployment';
import { REPOSITORY } from '../support/world';
import { KEY, provide } from './support';

interface Service {
  image?: string;
  container_name?: string;
  restart?: string;
  healthcheck?: object;
  environment: Record<string, string>;
  ports?: { host_ip: string }[];
}

const compose = provide('docker-compose', 'docker-compose');

(compose ? describe : describe.skip)('docker-compose.yml', () => {
  let services: Record<string, Service>;
  beforeAll(() => {
    const options = { cwd: REPOSITORY, env: { TENUTO_ENCRYPTION_KEY: KEY }, encoding: 'utf8' } as const;
    const config = execFileSync(compose!, ['--env-file', '/dev/null', 'config', '--format', 'json'], options);
    ({ services } = JSON.parse(config));
  });

  test('pins every image, checks every lasting service, and publishes only on loopback', () => {
    const all = Object.values(services);
    const bases = readFileSync(join(REPOSITORY, 'Dockerfile'), 'utf8').match(/(?<=^FROM )\S+/gm)!;
    for (const image of [...bases, ...all.flatMap(({ image }) => image ?? [])])
      expect(image).toMatch(/:\d+\.\d+/);
    expect(all.filter(({ restart, healthcheck }) => restart === 'unless-stopped' && !healthcheck)).toEqual(
      [],
    );
    expect(new Set(all.flatMap(({ ports = [] }) => ports.map((port) => port.host_ip)))).toEqual(
      new Set(['127.0.0.1']),
    );
  });

  test('gives the workers and the codec settings that they accept, and lets the workers scale', () => {
    const worker = readDeploymentSettings(services.worker!.environment);
    expect(worker).toMatchObject({ pool: 'main', keys: [Buffer.from(KEY, 'base64')] });
    expect(readDeploymentSettings(services.codec!.environment)).toMatchObject({
      bucket: worker.bucket,
      keys: worker.keys,
    });
    expect(services.s3!.environment.AWS_SECRET_ACCESS_KEY).toBe(worker.bucket?.secretAccessKey);
    expect([services.worker!.ports, services.worker!.container_name]).toEqual([undefined, undefined]);
  });
});
