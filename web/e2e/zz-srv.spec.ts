import { readFileSync } from 'node:fs';
import { test } from './world';
test('flood', async ({ world}) => { const {pid}=await world.call('daemon/status'); const rss=()=>/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`,'utf8'))![1];
 const t=await world.call('terminal/open',{folder:world.repo,program:['yes'],columns:80,rows:24});
 for(let i=0;i<4;i++){ await new Promise(r=>setTimeout(r,1500)); const s=performance.now(); await world.call('daemon/status'); const ms=performance.now()-s; console.log(rss(), ms.toFixed(0), (await world.call('terminal/read',{terminal:t.id,cursor:0})).start) }
 const s=performance.now(); await world.call('terminal/close',{terminal:t.id}); console.log('close',performance.now()-s) });
