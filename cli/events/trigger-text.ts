import { printableLine } from '../../display/printable';
import { choicesOf } from '../../display/schedule';
import { describeFilter } from '../../display/trigger';
import type { EventFilter } from '../../dsl/triggers/trigger';
import { BODY_BYTES, DELIVERIES_A_MINUTE } from '../../features/events/triggers/address';
import type { TriggerSummary } from '../../index';
import { table, widthOf } from '../terminal/layout';
import { colorsFor } from '../terminal/output';
import { fileNote, lastResults } from '../terminal/schedule';

const colors = colorsFor(process.stdout);

export function triggersText(triggers: TriggerSummary[]): string {
  const heading = ['TRIGGER', 'ON', 'OPEN', 'WAITING', 'LAST'].map((name) => colors.dim(name));
  const details = triggers.flatMap(detailsOf).map(printableLine);
  const notes = triggers.flatMap(notesOn).map((note) => `${colors.yellow('!')} ${printableLine(note)}`);
  const rows = table([heading, ...triggers.map(rowOf)], widthOf(process.stdout));
  return [rows, details.join('\n'), notes.join('\n')].filter(Boolean).join('\n\n');
}

export function howToSend(on: EventFilter, { url, secret }: { url: string; secret: string }): string[] {
  const facts = [
    `  Address  ${url}`,
    `  Secret   ${secret}`,
    `  Limits   ${BODY_BYTES / 2 ** 20} MB a delivery, ${DELIVERIES_A_MINUTE} deliveries a minute`,
  ];
  if (on.source !== 'webhook') return ['It polls. If you also give it webhooks, it hears sooner:', ...facts];
  return [
    ...facts,
    'To send an event, with the secret in $SECRET:',
    `  id=$(openssl rand -hex 8) now=$(date +%s) body='{"name":"Ada"}'`,
    `  signature=$(printf %s "$id.$now.$body" | openssl dgst -sha256 -hmac "$SECRET" -binary | base64)`,
    `  curl ${url.replace(/[[\]!'()*]/g, '\\$&')} -H "webhook-id: $id" -H "webhook-timestamp: $now" -H "webhook-signature: v1,$signature" -d "$body"`,
  ];
}

function rowOf(trigger: TriggerSummary): string[] {
  const { id, on, open, concurrency, waiting, last } = trigger;
  return [
    printableLine(id) + (notesOn(trigger).length > 0 ? colors.yellow(' !') : ''),
    printableLine(describeFilter(on)),
    `${open.length} of ${concurrency}`,
    String(waiting),
    lastResults(last),
  ];
}

function detailsOf(trigger: TriggerSummary): string[] {
  const { id, webhook } = trigger;
  const choices = choicesOf(trigger);
  return [
    choices.length > 0 && `${id} runs with ${choices.join(', ')}`,
    webhook !== null && `${id} takes a signed POST at ${webhook.url}. Add it again to see its secret.`,
  ].filter((line) => line !== false);
}

function notesOn({ id, file, blockedBy, problems }: TriggerSummary): string[] {
  return [
    fileNote('trigger', id, file),
    blockedBy !== null &&
      `${id}: ${blockedBy} waits for a person, and events wait for its place. See \`tenuto inbox\`.`,
    ...problems.map((problem) => `${id}: ${problem}`),
  ].filter((note) => note !== false);
}
