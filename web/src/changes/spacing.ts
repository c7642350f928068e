// How high a diff's lines are: for a finger to hit their numbers, or for more of them to fit.

import { isPhone } from '../remote/current';
import { records } from '../state/records';

export const hasFingers = isPhone || matchMedia('(pointer: coarse)').matches;

const roomy = records('roomy-lines', 1, false);

export function useRoomyLines(): [boolean, (isRoomy: boolean) => void] {
  return roomy.useRecord('all');
}
