"""Crashes, damage, changed queries and bad records: no row is lost or repeated."""

from harness import CONSOLE, WeirTest, source


class Checkpoints(WeirTest):
    def run_with(self, *keys):
        for key in keys:
            self.add({"k": key})
            done = self.run_query()
        return done

    def test_a_replay_has_the_same_clock_and_random_numbers(self):
        self.query(sql="SELECT rand() AS r, current_timestamp() AS now FROM events", sink=CONSOLE)
        first = self.printed(self.run_with("a"))
        (self.folder / "checkpoint/commits/0").unlink()
        self.assertEqual(self.printed(self.run_query()), first)
        self.assertNotEqual(self.printed(self.run_with("b"))[0]["r"], first[0]["r"])

    def test_other_damage_is_refused_by_name(self):
        self.query()
        self.run_with("a", "b")
        for name in ["checkpoint/offsets/1", "checkpoint/metadata"]:
            path = self.folder / name
            whole = path.read_bytes()
            for damaged in [whole[:-3], None]:
                with self.subTest(name=name, damaged=damaged):
                    path.unlink() if damaged is None else path.write_bytes(damaged)
                    self.assertIn(f"{name}: [CHECKPOINT_DAMAGED]", self.run_query(status=1).stderr)
            path.write_bytes(whole)
        self.run_with("c")
        self.assertEqual(self.column("k"), ["a", "b", "c"])

    def test_a_query_of_another_shape_is_refused(self):
        self.query(sink=CONSOLE)
        self.run_with("a")
        self.query(sink=CONSOLE, output_mode="update")
        self.assertRegex(self.run_query(status=1).stderr, "CHECKPOINT_MISMATCH.*append mode.*update mode")
        self.query(sink=CONSOLE, sources={"other": source()}, sql="SELECT k FROM other")
        self.assertRegex(self.run_query(status=1).stderr, "CHECKPOINT_MISMATCH.*`events`.*`other`")

    def test_a_second_writer_is_locked_out(self):
        self.add({"k": "a"})
        self.query(trigger=None)
        first = self.start("run", "query.yaml")
        self.wait_for_commit(0)
        self.assertIn("[CHECKPOINT_IN_USE]", self.run_query(status=1).stderr)
        self.add({"k": "b"})
        self.wait_for_commit(1)
        self.stop(first)
        self.assertEqual(self.column("k"), ["a", "b"])


class BadRecords(WeirTest):
    def test_the_file_that_failed_a_batch_may_be_mended(self):
        self.query()
        self.add({"k": "a"})
        self.run_query()
        broken = self.add({"k": "b"}, {"k": "c", "v": "ten"})
        self.run_query(status=1)
        self.write(broken, '{"k": "b"}\n{"k": "c", "v": 10}\n')
        self.run_query()
        self.assertEqual(self.column("k"), ["a", "b", "c"])

    def test_a_source_that_is_read_twice_sets_each_aside_once(self):
        self.add({"k": "a"}, "broken")
        self.query(
            sources={"events": source(options={"badRecordsPath": "bad"})},
            sql="SELECT k FROM events UNION ALL SELECT upper(k) FROM events",
        )
        self.run_query()
        self.assertEqual((self.column("k"), self.column("record", "bad")), (["A", "a"], ["broken"]))

    def test_those_of_a_static_table_are_not_repeated_by_a_restart(self):
        self.add({"k": "a", "v": 7}, "broken", to="table")
        self.query(
            tables={"t": source("table", options={"badRecordsPath": "bad"})},
            sql="SELECT t.v FROM events JOIN t USING (k)",
        )
        for _ in range(2):
            self.add({"k": "a"})
            self.run_query()
        self.assertEqual((self.column("v"), self.column("record", "bad")), ([7, 7], ["broken"]))

    def test_in_a_batch_query(self):
        self.add({"k": "a"}, "broken")
        self.query(sources=None, tables={"events": source(options={"badRecordsPath": "bad"})})
        self.run_query()
        self.assertEqual((self.column("k"), self.column("record", "bad")), (["a"], ["broken"]))
