import type { Variables } from '../../project/variables';
import type { Persona } from '../../protocol/step';
import type { Workplace } from '../context';

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|^ANTHROPIC_|^TEMPORAL_/i;

/** The starter's variables without `.env` and without secrets, plus those that the step names in `env=`. */
export function agentVariables({ environment, variables }: Workplace, { env }: Persona): Variables {
  const ordinary = Object.entries(environment.shell).filter(([name]) => !SECRET_NAME.test(name));
  const granted = Object.entries(variables).filter(([name]) => env.includes(name));
  return Object.fromEntries([...ordinary, ...granted]);
}
