import type { Persona } from '../../protocol/step';
import type { Workplace } from '../context';
import { builtInTools } from './built-in';
import type { Toolbox } from './tool';

export function openToolbox(place: Workplace, persona: Persona): Toolbox {
  return builtInTools(place, persona);
}
