import { crc32 } from 'node:zlib';
import sharp from 'sharp';
import type { ModelRequest, Reply } from '../support/model-service';
import { useWorld } from '../support/world';
import { type Call, failed, lastResults, ok, read, resultsOf } from '../tools/calls';
import { noise, pdf, plain } from './samples';

const world = useWorld();
const saying = (part: string) => ok(expect.stringContaining(part));
const refusals = () => world.model.requests.flatMap(({ error }) => error ?? []);

function attachedTo({ body }: ModelRequest): Buffer[] {
  const found: Buffer[] = [];
  JSON.stringify(body.messages, (_key, part) =>
    part?.type === 'base64' ? void found.push(Buffer.from(part.data, 'base64')) : part,
  );
  return found;
}

/** Each turn that is not refused makes the next batch of calls. */
async function converse(
  files: Record<string, Buffer>,
  batches: Call[][],
  fault: (request: ModelRequest) => Reply['error'] = () => undefined,
) {
  const rest = [...batches];
  world.model.script = (request) => {
    const error = fault(request);
    if (error) return { error };
    if (request.prompt.includes('<transcript>')) return 'Notes.';
    return rest.length > 0 ? { tools: rest.shift() } : 'Done.';
  };
  expect(await world.folder(files).run('general-purpose')).toMatchObject({ output: 'Done.', error: null });
}

test('images are brought within the limits, and those that cannot be are an error of the call', async () => {
  const small = await plain(30, 20).png().toBuffer();
  const bomb = Buffer.from(small);
  bomb.writeUInt32BE(60_000, 16);
  bomb.writeUInt32BE(60_000, 20);
  bomb.writeUInt32BE(crc32(bomb.subarray(12, 29)), 29);
  const files = {
    'misnamed.jpg': small,
    'wide.png': await plain(9000, 900).png().toBuffer(),
    'heavy.png': await noise(1400).png().toBuffer(),
    'turned.jpg': await plain(30, 20).withMetadata({ orientation: 6 }).jpeg().toBuffer(),
    'half.png': (await noise(100).png().toBuffer()).subarray(0, 15_000),
    'bomb.png': bomb,
    'drawing.png': '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
  };
  const calls = Object.keys(files).map((name) => read(name));
  expect(await resultsOf(world, world.folder(files), calls)).toEqual([
    ok(''),
    saying('9000 by 900'),
    saying('1400 by 1400'),
    ok(''),
    failed('cannot be shown'),
    failed('pixel limit'),
    failed('cannot be shown'),
  ]);
  const sent = attachedTo(world.model.requests.at(-1)!);
  const sizes = await Promise.all(sent.map((bytes) => sharp(bytes).metadata()));
  expect(sizes.map(({ width, height }) => `${width}x${height}`)).toEqual([
    '30x20',
    '2000x200',
    '1050x1050',
    '20x30',
  ]);
  expect(sent[0]).toEqual(small);
  expect(refusals()).toEqual([]);
});

test('a PDF that the service would refuse is shown as text, if it has any', async () => {
  const folder = world.folder({
    'short.pdf': pdf(2),
    'long.pdf': pdf(101),
    'heavy.pdf': pdf(1, { padding: 25_000_000 }),
    'locked.pdf': pdf(1, { isLocked: true }),
    'half.pdf': pdf(9).subarray(0, 300),
  });
  const calls = ['short', 'long', 'heavy', 'locked', 'half'].map((name) => read(`${name}.pdf`));
  expect(await resultsOf(world, folder, [...calls, read('short.pdf', { view_range: [3, 4] })])).toEqual([
    ok(''),
    ok(expect.stringMatching(/101 pages[^]*Words 101/)),
    saying('Words 1'),
    failed('password'),
    failed('cannot be shown'),
    saying('3\t[Page 2]\n4\tWords 2\n'),
  ]);
  expect(attachedTo(world.model.requests.at(-1)!)).toEqual([pdf(2)]);
  expect(refusals()).toEqual([]);
});

test('what the service refuses is left out for good, and the thinking before it still holds', async () => {
  const files = { 'a.pdf': pdf(60), 'b.pdf': pdf(61) };
  await converse(files, [[read('a.pdf')], [read('b.pdf')], [read('b.pdf', { view_range: [2, 2] })]]);
  expect(refusals()).toEqual(['A maximum of 100 PDF pages may be provided.']);
  expect(world.model.requests[3].toolResults).toEqual([saying('100 PDF pages')]);
  expect(lastResults(world)).toEqual([saying('Words 1')]);
  expect(attachedTo(world.model.requests.at(-1)!)).toEqual([pdf(60)]);
});

test('if the service names the block, the others are kept', async () => {
  const paths = ['messages.2.content.1.content.0'];
  await converse({ 'a.pdf': pdf(1), 'b.pdf': pdf(2) }, [[read('a.pdf'), read('b.pdf')]], (request) =>
    attachedTo(request).length > 1 ? { status: 400, code: 'media_processing_failed', paths } : undefined,
  );
  expect(attachedTo(world.model.requests.at(-1)!)).toEqual([pdf(1)]);
});

test('a PDF that the service took before, and refuses now, goes by compaction', async () => {
  await converse({ 'a.pdf': pdf(1) }, [[read('a.pdf')], [read('absent')]], ({ turn }) =>
    turn === 3 ? { status: 400, message: 'Could not process PDF' } : undefined,
  );
  expect(world.model.requests.at(-1)!.prompt).toContain('Notes.');
});

test('a PDF that alone overfills the context is left out, with no compaction', async () => {
  await converse({ 'a.pdf': pdf(1) }, [[read('a.pdf')]], (request) =>
    attachedTo(request).length > 0 ? { status: 400, message: 'prompt is too long' } : undefined,
  );
  expect(lastResults(world)).toEqual([saying('left out')]);
});

test('a request never grows past the size that the service takes', async () => {
  const thrice = [read('a.pdf'), read('a.pdf'), read('a.pdf')];
  await converse({ 'a.pdf': pdf(1, { padding: 9_000_000 }) }, [thrice, [read('a.pdf')], [read('a.pdf')]]);
  expect(refusals()).toEqual([]);
  expect(world.model.requests[1].toolResults).toEqual([ok(''), saying('left out'), saying('left out')]);
  expect(attachedTo(world.model.requests.at(-1)!)).toHaveLength(1);
});

test('a refusal that is not about the PDF still fails the step', async () => {
  world.model.script = ({ turn }) =>
    turn === 1 ? { tools: [read('a.pdf')] } : { error: { status: 400, message: 'No such field' } };
  const { error } = await world.folder({ 'a.pdf': pdf(1) }).run('general-purpose');
  expect(error?.message).toContain('No such field');
});
