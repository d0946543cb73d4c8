// Decodes the image or PDF on its input, and prints the result as JSON. It runs in a sandbox.
import { buffer } from 'node:stream/consumers';
import { Worker } from 'node:worker_threads';
import { fitImage } from './image';
import { inspectPdf } from './pdf';

const MAX_MEMORY_BYTES = 2 ** 30;

async function decode(task: string | undefined): Promise<object> {
  const bytes = await buffer(process.stdin);
  return task === 'image' ? fitImage(bytes) : inspectPdf(bytes, task === 'pdf-text');
}

// A small file can unpack to gigabytes. That happens outside the heap and may never yield, so a thread watches.
new Worker(
  `setInterval(() => process.memoryUsage.rss() > ${MAX_MEMORY_BYTES} && process.kill(process.pid, 'SIGKILL'), 50)`,
  { eval: true },
).unref();

decode(process.argv[2]).then(
  (result) => process.stdout.write(JSON.stringify(result)),
  (error: Error) => {
    process.stderr.write(error.message);
    process.exitCode = 1;
  },
);
