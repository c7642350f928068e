// The Worker, and `/hibernate`, which does now what the runtime does after 10 idle seconds. It answers with the
// number of times that a room has been built.

import unsafe from 'workerd:unsafe';
import worker, { Room as RealRoom } from '../src';
import type { Env } from '../src/env';

export { Census } from '../src';

let built = 0;

export class Room extends RealRoom {
  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    built += 1;
  }
}

export default {
  async fetch(request, env) {
    if (new URL(request.url).pathname !== '/hibernate') return worker.fetch(request, env);
    await unsafe.evictAllDurableObjects({ webSockets: 'hibernate' });
    return Response.json(built);
  },
} satisfies ExportedHandler<Env>;
