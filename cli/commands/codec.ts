import { once } from 'node:events';
import { EXIT, type ExitCode } from '../exit';
import { withTenuto } from '../session';
import { type JsonOption, printJson, report } from '../terminal/output';

export default async function codec({ json }: JsonOption): Promise<ExitCode> {
  const server = await withTenuto((tenuto) => tenuto.services.serveCodec());
  const { url, origin } = server;
  const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  if (json) printJson({ url, origin });
  else {
    const forUi = origin ? `the Temporal UI at ${origin}` : 'no UI, until TENUTO_CODEC_ORIGIN names one';
    report(`The codec endpoint is ${url}, for the Temporal CLI and ${forUi}.`);
  }
  await stopped;
  server.close();
  return EXIT.ok;
}
