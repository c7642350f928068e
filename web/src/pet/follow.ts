// In the desktop app, the cockpit opens and closes the pet's window as the setting changes.

import { shell } from '../desktop/shell';
import { showError } from '../ui/toast';
import { watchPets } from './shelf';

watchPets(({ shown }) => void shell('show_pet', { shown }).catch(showError), showError);
