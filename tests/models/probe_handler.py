"""A handler that reports all that it is told. It runs unchanged on weir and on PySpark."""

import datetime

MINUTE = 60_000
START = 1_717_236_000_000  # 2024-06-01 10:00 UTC


def minutes(millis):
    return (millis - START) / MINUTE if millis > 0 else "none"


class Probe:
    """A row's `v` is the minute of a timer to set, or if it is negative, to delete."""

    def init(self, handle):
        self.handle = handle
        self.count = handle.getValueState("count", "n BIGINT")
        self.trail = handle.getListState("trail", "v INT")
        self.tally = handle.getMapState("tally", "minute INT", "n BIGINT")

    def handleInputRows(self, key, rows, timerValues):
        rows = sorted(rows, key=lambda row: row.ts)
        for row in rows:
            self.count.update((self.count.get()[0] + 1 if self.count.exists() else 1,))
            self.trail.appendValue((row.ts.minute,))
            ten = (row.ts.minute // 10,)
            self.tally.updateValue(ten, (self.tally.getValue(ten)[0] + 1 if self.tally.containsKey(ten) else 1,))
            if row.v is not None:
                (self.handle.registerTimer if row.v >= 0 else self.handle.deleteTimer)(START + abs(row.v) * MINUTE)
        yield key[0], rows[-1].ts, f"{len(rows)} rows, {self.report(timerValues)}"

    def handleExpiredTimer(self, key, timerValues, expiredTimerInfo):
        time = expiredTimerInfo.getExpiryTimeInMs()
        timers = sorted(map(minutes, self.handle.listTimers()))
        at = datetime.datetime.fromtimestamp(time / 1000, datetime.UTC)
        yield key[0], at, f"timer of {timers}, {self.report(timerValues)}"
        self.trail.clear()
        self.tally.removeKey((0,))
        if key[0] == "again":
            self.handle.registerTimer(time + MINUTE)

    def report(self, timerValues):
        trail = [minute for (minute,) in self.trail.get()]
        tally = sorted((key[0], value[0]) for key, value in self.tally.iterator())
        return f"watermark {minutes(timerValues.getCurrentWatermarkInMs())}, {self.count.get()[0]} {trail} {tally}"

    def close(self):
        pass
