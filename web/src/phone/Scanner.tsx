// The camera's view, until it sees a pairing code.

import { CameraOff } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Dialog } from '../ui/Dialog';
import { Note } from '../ui/Status';
import { useT } from './messages';
import css from './Phone.module.css';
import { inFrame } from './qr';

const FRAME_MS = 150;
const CAMERA = { video: { facingMode: 'environment', width: { ideal: 1280 }, height: { ideal: 1280 } } };

export function Scanner({ close }: { close: (code?: string) => void }): ReactNode {
  const t = useT();
  const [video, setVideo] = useState<HTMLVideoElement | null>(null);
  const [trouble, setTrouble] = useState<'camera.denied' | 'camera.absent'>();
  const [isForeign, setIsForeign] = useState(false);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);

  useEffect(() => {
    if (!video) return;
    let isOver = false;
    const look = () => {
      const text = inFrame(video);
      if (text?.includes('pair?')) return close(text);
      if (text) setIsForeign(true);
      timer.current = setTimeout(look, FRAME_MS);
    };
    const camera = navigator.mediaDevices.getUserMedia(CAMERA);
    camera.then(
      (stream) => {
        if (isOver) return;
        Object.assign(video, { srcObject: stream });
        look();
      },
      ({ name }: Error) => setTrouble(name === 'NotAllowedError' ? 'camera.denied' : 'camera.absent'),
    );
    return () => {
      isOver = true;
      clearTimeout(timer.current);
      camera.then((stream) => stream.getTracks().forEach((track) => track.stop())).catch(() => {});
    };
  }, [video, close]);

  return (
    <Dialog
      title={t('scan')}
      description={!trouble && t(isForeign ? 'foreign' : 'aim')}
      onClose={() => close()}
    >
      {trouble ? (
        <Note tone="bad" icon={CameraOff}>
          {t(trouble)}
        </Note>
      ) : (
        <div className={css.camera}>
          <video ref={setVideo} aria-label={t('camera')} autoPlay muted playsInline />
        </div>
      )}
    </Dialog>
  );
}
