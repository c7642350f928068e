declare module 'workerd:unsafe' {
  const unsafe: { evictAllDurableObjects(options: { webSockets: 'hibernate' }): Promise<void> };
  export default unsafe;
}
