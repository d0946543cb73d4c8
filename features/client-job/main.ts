import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { FEATURES } from '..';
import { OPERATIONS } from '../operations';
import { StepClient } from './step-client';

// A worker starts this by path, with an operation's name and a folder for what its attempts must remember.
// The operation's arguments are on stdin.

async function main(): Promise<void> {
  const [name, memory] = z.tuple([z.string(), z.string()]).parse(process.argv.slice(2));
  const operation = OPERATIONS[name];
  if (!operation?.runWithClient) throw new Error(`this version of Tenuto has no operation ${name}`);
  const given = z.record(z.string(), z.json()).parse(await json(process.stdin));
  const client = new StepClient(memory, FEATURES);
  try {
    const output = await operation.runWithClient(client, { operation: name, arguments: given });
    process.stdout.write(JSON.stringify(output ?? ''));
  } finally {
    await client.close();
  }
}

main().catch((error: Error) => {
  process.stderr.write(error.message);
  process.exitCode = 1;
});
