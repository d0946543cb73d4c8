import { writeFileSync } from 'node:fs';
import { findProgram } from '../../project/path';
import { obstacleTo } from '../../project/runners';
import type { Variables } from '../../project/variables';
import { hiding } from '../../protocol/text';
import { fatal, type Workplace } from '../context';
import type { Job } from '../jobs/job';
import { agentVariables } from '../tools/environment';
import { abilitiesOf } from './abilities';
import { changesIn } from './changes';
import type { Launch } from './launch';
import type { Program } from './program';

/** Anything shorter is a placeholder, such as a local server takes, and may be an ordinary word. */
const KEY_LENGTH = 16;

export async function jobFor(place: Workplace, launch: Launch): Promise<Job> {
  const { program, persona, job, model, session, remainingUsd } = launch;
  const path = findProgram(persona.runner, place.variables);
  if (!path) throw fatal(obstacleTo(persona.runner, place) ?? `\`${persona.runner}\` is gone`);

  const { cwd } = place.context;
  const env = { ...agentVariables(place, persona), ...loginOf(program, place) };
  const isNewReview = persona.base === 'code-reviewer' && !session;
  const prompt =
    place.unseal(launch.prompt) + (isNewReview ? await changesIn(cwd, agentVariables(place, persona)) : '');
  const save = (name: string, content: string): string => {
    writeFileSync(job.file(name), content, { mode: 0o600 });
    return job.file(name);
  };
  const abilities = abilitiesOf(persona);
  const command = program.command({
    ...persona,
    prompt,
    cwd,
    env,
    model,
    session: session?.id,
    abilities,
    remainingUsd,
    save,
  });
  return {
    argv: [path, ...command.args],
    cwd,
    env: { ...env, ...command.env },
    stdin: command.stdin ?? prompt,
  };
}

/** Masks the run's secrets, and the program's keys, which an error or a reply may repeat. */
export function maskFor(program: Program, place: Workplace): <T>(data: T) => T {
  const keys = Object.entries(loginOf(program, place)).filter(
    ([name, value]) => /KEY|TOKEN/.test(name) && value.length >= KEY_LENGTH,
  );
  const hideKeys = hiding(keys.map(([, key]) => key));
  return (data) => hideKeys(place.mask(data));
}

function loginOf({ login }: Program, { variables }: Workplace): Variables {
  return Object.fromEntries(
    Object.entries(variables).filter(([name, value]) => value && login.includes(name)),
  );
}
