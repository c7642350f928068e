// The pets and the setting. They are this machine's, whichever host the page is on; a phone has only its host's.

import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { link } from '../protocol/client';
import type { Change, PetPicture, PetsView, PetView } from '../protocol/generated';
import { type Loadable, type Start, useWatch } from '../protocol/watches';
import { isPhone, linkTo } from '../remote/hosts';

export const home = isPhone ? link : linkTo('');
export const isAtHome = home === link;

export const watchPets: Start<PetsView> = (show, error) => {
  const change = (it: Change) => it.method === 'pet/changed' && show(it.params);
  return home.watch('pet/watch', {}, { snapshot: show, change, error });
};

const starter = () => watchPets;

export function usePets(): Loadable<PetsView> {
  return useWatch('pets', starter);
}

/** The built-in pet has none. */
export function usePicture(pet: PetView | undefined): UseQueryResult<PetPicture> {
  return useQuery({
    queryKey: ['pet/read', pet?.digest, pet?.kind],
    queryFn: ({ signal }) => home.call('pet/read', { id: pet?.id ?? '' }, signal),
    enabled: !!pet?.digest,
    staleTime: Infinity,
  });
}
