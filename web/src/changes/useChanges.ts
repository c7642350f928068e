import type { UseQueryResult } from '@tanstack/react-query';
import type { PlaceId, ProjectChanges } from '../protocol/generated';
import { useCall } from '../protocol/queries';

export function useChanges(of: PlaceId): UseQueryResult<ProjectChanges[]> {
  return useCall('change/list', { of });
}
