import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer, type ServerHttp2Stream } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { type Folder, gate, until, useWorld } from '../support/world';
import { machine, startWorker } from './support';

const world = useWorld();
const API_KEY = 'made-up-api-key';

/** Stands before the server as a hosted one's front door does: it ends TLS, and wants the API key. */
async function startGateway(upstream: string) {
  const [key, cert] = [join(world.root, 'key.pem'), join(world.root, 'cert.pem')];
  const request = 'req -x509 -nodes -newkey rsa:2048 -days 2 -subj /CN=localhost'.split(' ');
  const extensions = ['subjectAltName=DNS:localhost', 'basicConstraints=critical,CA:FALSE'];
  const files = ['-keyout', key, '-out', cert];
  execFileSync('openssl', [...request, ...files, ...extensions.flatMap((one) => ['-addext', one])], {
    stdio: 'pipe',
  });

  const behind = connect(`http://${upstream}`).on('error', () => undefined);
  const admitted = new Set<string>();
  const server = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) });
  server.on('session', (session) => world.afterTest(() => session.destroy()));
  server.on('stream', (stream: ServerHttp2Stream, headers) => {
    stream.on('error', () => undefined);
    if (headers.authorization !== `Bearer ${API_KEY}`) {
      const refusal = {
        'content-type': 'application/grpc',
        'grpc-status': 16,
        'grpc-message': 'wrong API key',
      };
      return stream.respond(refusal, { endStream: true });
    }
    admitted.add(headers[':path']!.split('/').at(-1)!);
    const call = behind.request({ ...headers, ':scheme': 'http' }).on('error', () => stream.close());
    let trailers = {};
    call.on('trailers', (given) => (trailers = given));
    call.on('response', (given) => {
      if (stream.closed) return;
      if (given['grpc-status']) return stream.respond(given, { endStream: true });
      stream.respond(given, { waitForTrailers: true });
      call.pipe(stream.on('wantTrailers', () => stream.sendTrailers(trailers)));
    });
    stream.on('close', () => call.destroy()).pipe(call);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  world.afterTest(() => [behind.destroy(), server.close()]);
  return { cert, admitted, address: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

test('the client and its worker connect with TLS and an API key', async () => {
  const gateway = await startGateway((await world.folder().client().services.up()).address);
  const remote: Folder = machine(world, {
    TEMPORAL_ADDRESS: gateway.address,
    TEMPORAL_API_KEY: API_KEY,
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: gateway.cert,
    TEMPORAL_TLS_SERVER_NAME: 'localhost',
  });
  try {
    expect((await remote.run('Bash:"echo securely"')).output).toBe('securely');
    expect([...gateway.admitted]).toEqual(
      expect.arrayContaining(['StartWorkflowExecution', 'RespondActivityTaskCompleted']),
    );
    const [wrongKey, untrusted] = await Promise.all([
      remote.withEnv({ TEMPORAL_API_KEY: 'another' }).tenuto('ls'),
      remote.withEnv({ TEMPORAL_TLS_SERVER_CA_CERT_PATH: undefined }).tenuto('ls'),
    ]);
    expect(wrongKey).toMatchObject({ code: 1, stderr: expect.stringMatching(/cannot reach.*wrong API key/) });
    expect(untrusted).toMatchObject({ code: 1, stderr: expect.stringContaining('cannot reach Temporal') });
  } finally {
    await remote.client().services.down();
  }
});

test('a request that outlasts TENUTO_DRAIN_TIME is left to the next worker', async () => {
  const held = gate();
  world.model.script = () => held.opened.then(() => 'Finished.');
  const project = world.project().withEnv({ TENUTO_DRAIN_TIME: '0.2s' });
  const worker = await startWorker(project);
  world.afterTest(() => worker.kill());
  const handle = await project.start('Plan');
  await until(() => world.model.requests.length === 1);
  worker.child.kill('SIGTERM');
  expect(await worker.ended).toBe(0);
  expect(worker.log()).toContain('Stopped with work in flight');
  held.open();
  expect((await handle.result()).output).toBe('Finished.');
});
