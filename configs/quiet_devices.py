"""The state handler of quiet-devices.yaml."""

PATIENCE_MS = 5 * 60 * 1000


class QuietDevices:
    def init(self, handle):
        self.handle = handle
        self.seen = handle.getValueState("seen")

    def handleInputRows(self, key, rows, timerValues):
        (device,) = key
        times = [row.ts for row in rows if row.ts]
        if not times:
            return
        last, heartbeats = self.seen.get() or (max(times), 0)
        last, heartbeats = max(last, *times), heartbeats + len(times)
        timers = list(self.handle.listTimers())
        if self.seen.exists() and not timers:
            yield device, "back", last, heartbeats
        self.seen.update((last, heartbeats))
        for timer in timers:
            self.handle.deleteTimer(timer)
        self.handle.registerTimer(round(last.timestamp() * 1000) + PATIENCE_MS)

    def handleExpiredTimer(self, key, timerValues, expiredTimerInfo):
        (device,) = key
        yield device, "quiet", *self.seen.get()
