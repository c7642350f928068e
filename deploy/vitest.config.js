// Each test waits for events, so the limits only catch a hang.
export default {
  test: { testTimeout: 120_000, hookTimeout: 120_000, isolate: false, maxWorkers: 2 },
};
