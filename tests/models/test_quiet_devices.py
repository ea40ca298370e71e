"""configs/quiet-devices.yaml."""

import datetime
import random
import shutil
import signal
import time

from harness import ROOT, TIMEOUT, WeirTest

JOB = "quiet-devices.yaml"
OUTPUT = "out/quiet-devices"


class QuietDevices(WeirTest):
    def setUp(self):
        super().setUp()
        for name in (JOB, "quiet_devices.py"):
            shutil.copy(ROOT / "configs" / name, self.folder)

    def start_afresh(self):
        for folder in ("out", "checkpoints"):
            shutil.rmtree(self.folder / folder)

    def test_the_example(self):
        shutil.copytree(ROOT / "configs/heartbeats", self.folder / "heartbeats")
        self.weir("run", JOB)
        alerts = [(row["device"], row["alert"], row["last_seen"][11:16]) for row in self.rows(OUTPUT)]
        self.assertEqual(alerts, [("door", "back", "10:39"), ("door", "quiet", "10:03"), ("pump", "quiet", "10:13")])

    def test_fifty_kills_change_no_row(self):
        seed = 20240601
        chance = random.Random(seed)
        for step in range(200):
            now = datetime.datetime(2024, 6, 1) + datetime.timedelta(minutes=2 * step)
            beats = [(device, now + datetime.timedelta(seconds=chance.randrange(-90, 120))) for device in range(60)]
            self.add(
                *({"device": f"d{d}", "ts": ts.isoformat()} for d, ts in beats if chance.random() < 0.4),
                to="heartbeats",
            )
        self.weir("run", JOB)
        expected = self.lines(OUTPUT)
        self.assertGreater(len(expected), 500)
        self.start_afresh()

        checkpoint = self.folder / "checkpoints/quiet-devices"
        kills = 0
        while True:
            # Not before this run has committed a batch, so that the kill finds the handlers at work.
            done = max((int(file.name) for file in checkpoint.glob("commits/[0-9]*")), default=-1)
            process = self.start("run", JOB, "--threads", str(chance.randint(1, 2)))
            while process.poll() is None and not (checkpoint / "commits" / str(done + 1)).exists():
                time.sleep(0.0005)
            time.sleep(chance.uniform(0, 0.005))
            if kills < 50:
                process.kill()
            errors = process.communicate(timeout=TIMEOUT)[1]
            seen = self.lines(OUTPUT)
            if process.returncode == -signal.SIGKILL:
                kills += 1
                self.assertEqual(len(seen), len(set(seen) & set(expected)), f"seed {seed}: a wrong or repeated row")
                continue
            self.assertEqual((process.returncode, seen), (0, expected), f"seed {seed}: {errors}")
            if kills == 50:
                break
            self.start_afresh()
